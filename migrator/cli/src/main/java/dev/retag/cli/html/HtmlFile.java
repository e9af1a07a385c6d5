package dev.retag.cli.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.samskivert.mustache.Mustache;
import dev.retag.cli.text.Sheet;
import dev.retag.client.names.Rule;
import dev.retag.engine.OutputFiles;
import dev.retag.engine.RetagException;
import dev.retag.engine.analyze.AnalysisReport;
import dev.retag.engine.survey.PlanReport;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** The file that an HTML report goes to. */
public final class HtmlFile {
    private final Path path;
    private final boolean realNames;

    private HtmlFile(Path path, boolean realNames) {
        this.path = path;
        this.realNames = realNames;
    }

    /** Refuses a path that cannot be written, so call it before the work that the report is about. */
    public static HtmlFile at(Path path) {
        OutputFiles.checkWritable(path, "--html");
        return new HtmlFile(path, false);
    }

    /** The same file, showing key names as they are rather than their shapes. */
    public HtmlFile withRealNames() {
        return new HtmlFile(path, true);
    }

    public Path path() {
        return path;
    }

    public void write(AnalysisReport report) {
        write(AnalysisPage.of(report), List.of());
    }

    public void write(PlanReport report) {
        write(report, List.of());
    }

    /** Also shows {@code extra}, before the report's own tables. */
    public void write(PlanReport report, List<Sheet> extra) {
        write(
                PlanPage.of(report, extra),
                report.rules().stream()
                        .map(rule -> new Rule(rule.from(), rule.to()))
                        .toList());
    }

    private void write(Page page, List<Rule> rules) {
        try (Reader template = resource("page.html")) {
            Files.writeString(
                    path,
                    Mustache.compiler()
                            .emptyStringIsFalse(true)
                            .withLoader(HtmlFile::resource)
                            .compile(template)
                            .execute(realNames ? page : page.with(new NameMask(rules))));
        } catch (IOException e) {
            throw RetagException.failed("Cannot write the report to " + path + ": " + e.getMessage() + ".", e);
        }
    }

    private static Reader resource(String name) {
        return new InputStreamReader(Objects.requireNonNull(HtmlFile.class.getResourceAsStream(name), name), UTF_8);
    }
}
