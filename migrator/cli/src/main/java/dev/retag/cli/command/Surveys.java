package dev.retag.cli.command;

import dev.retag.cli.args.Arguments;
import dev.retag.cli.args.Flag;
import dev.retag.cli.args.Verb;
import dev.retag.cli.demo.Demo;
import dev.retag.cli.demo.DemoReport;
import dev.retag.cli.demo.DemoText;
import dev.retag.cli.html.HtmlFile;
import dev.retag.cli.text.AnalysisText;
import dev.retag.cli.text.PlanText;
import dev.retag.client.names.Key;
import dev.retag.engine.analyze.AnalysisReport;
import dev.retag.engine.analyze.Analyzer;
import dev.retag.engine.analyze.draft.Suggestion;
import dev.retag.engine.catalogue.CatalogueReport;
import dev.retag.engine.check.ApplicationChecks;
import dev.retag.engine.check.DryRun;
import dev.retag.engine.check.RequiredCommands;
import dev.retag.engine.check.traffic.Observations;
import dev.retag.engine.check.traffic.TrafficSource;
import dev.retag.engine.command.StatusCommand;
import dev.retag.engine.command.StatusReport;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.wire.ServerError;
import dev.retag.engine.survey.PlanReport;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The commands that change none of the operator's keys. */
final class Surveys {
    private Surveys() {}

    static Answer demo(Invocation call) {
        DemoReport report = Demo.run(call.env, call.args.path(Flag.HTML), call.stop, call.progress, call.console::info);
        return new Answer(report, () -> DemoText.of(report));
    }

    static Answer analyze(Invocation call) {
        Arguments args = call.args;
        HtmlFile page = page(args);
        Analyzer.Options options = new Analyzer.Options(
                call.limits(),
                args.has(Flag.MAX_SKEW) ? args.ratio(Flag.MAX_SKEW) : null,
                args.has(Flag.TOP) ? args.number(Flag.TOP) : Analyzer.DEFAULT_TOP,
                args.number(Flag.SAMPLE),
                call.traffic(TrafficSource.BRIEF),
                args.path(Flag.SUGGEST),
                args.has(Flag.RELAX),
                args.texts(Flag.TAG).stream().map(Key::parse).toList());
        Cluster source = call.source();
        if (args.has(Flag.FORGET_TRAFFIC)) {
            Observations.clear(source);
        }
        AnalysisReport report = Analyzer.run(source, options, call.stop, call.progress);
        if (page != null) {
            page.write(report);
            call.console.info("Wrote " + args.required(Flag.HTML));
        }

        return new Answer(report, () -> AnalysisText.of(report, args.has(Flag.RELAX)), afterAnalysis(args, report));
    }

    private static Answer.@Nullable Next afterAnalysis(Arguments args, AnalysisReport report) {
        Suggestion suggestion = report.suggestion();
        if (suggestion == null) {
            return null;
        }
        if (suggestion.written()) {
            return new NextStep(args).command(Verb.PLAN, args.required(Flag.SUGGEST), "");
        }
        if (args.has(Flag.RELAX)
                || report.blockers().stream()
                        .allMatch(blocker -> blocker.independent().isEmpty())) {
            return null;
        }
        List<String> again = new ArrayList<>(List.of(args.required(Flag.SUGGEST), Flag.RELAX.toString()));
        args.texts(Flag.TAG).forEach(tag -> again.addAll(List.of(Flag.TAG.toString(), tag)));
        Stream.of(Flag.TRAFFIC, Flag.MONITOR_LOG)
                .filter(args::typed)
                .forEach(flag -> again.addAll(List.of(flag.toString(), args.required(flag))));
        return new NextStep(args).command(Verb.ANALYZE, Flag.SUGGEST.toString(), "", again.toArray(String[]::new));
    }

    static Answer plan(Invocation call) {
        Arguments args = call.args;
        HtmlFile page = page(args);
        int waves = args.number(Flag.WAVES);
        DryRun.Options options = new DryRun.Options(
                call.limits(), Math.max(1, waves), call.traffic(TrafficSource.BRIEF), call.references());
        Cluster source = call.source();
        StatusReport status = StatusCommand.status(source, call.plan().job(), null);
        Cluster target = call.target(status.target());
        ClusterPair clusters = new ClusterPair(source, target == null ? source : call.own(target));
        if (args.has(Flag.FORGET_TRAFFIC)) {
            ApplicationChecks.forget(source, call.plan().job());
        }
        PlanReport report;
        try {
            report = DryRun.run(clusters, call.plan(), options, call.stop, call.progress);
        } catch (ServerError first) {
            // The dry run itself lacks a right. Name them all, not only this one.
            RequiredCommands.check(clusters, call.plan());
            throw first;
        }
        if (page != null) {
            page.write(report);
            call.console.info("Wrote " + args.required(Flag.HTML));
        }

        boolean proxied = !CatalogueReport.read(source).proxies().isEmpty();
        return new Answer(report, () -> PlanText.of(report), new NextStep(args).after(report, status, proxied));
    }

    /** Opened before the scan, so that a bad path does not waste it. */
    private static @Nullable HtmlFile page(Arguments args) {
        Path file = args.path(Flag.HTML);
        if (file == null) {
            return null;
        }
        return args.has(Flag.HTML_NAMES) ? HtmlFile.at(file).withRealNames() : HtmlFile.at(file);
    }
}
