package dev.retag.it.ops;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.cli.args.Completion;
import dev.retag.it.lab.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The completion scripts, in their shells. */
class CompletionIT {
    @TempDir
    Path dir;

    @BeforeEach
    void writeTheScripts() throws IOException {
        Files.writeString(dir.resolve("retag.bash"), Completion.script("bash"), UTF_8);
        Files.writeString(dir.resolve("_retag"), Completion.script("zsh"), UTF_8);
        Files.createFile(dir.resolve("my plan.yaml"));
    }

    @ParameterizedTest
    @CsvSource({
        "cut,cutover",
        "run --fo,--follow",
        "migrate --fo,''",
        "resolve --prefer o,old",
        "run my,my plan.yaml",
        "run --waves my,''",
        "completion z,zsh"
    })
    void bashOffersWhatFits(String typed, String offered) throws IOException {
        String script =
                ". ./retag.bash; COMP_WORDS=(retag \"$@\"); COMP_CWORD=$#; _retag; printf %s \"${COMPREPLY[@]}\"";
        String out = new Programs(dir)
                .run(Tools.require("bash"), "-c", "set -- " + typed + "; " + script)
                .expectExit(0)
                .out();
        assertThat(out).isEqualTo(offered);
    }

    @Test
    void theBashScriptPassesShellCheck() throws IOException {
        new Programs(dir).run(Tools.require("shellcheck"), "retag.bash").expectExit(0);
    }

    @Test
    void zshCompletesACommandAFileAnOptionAndItsChoice() throws IOException {
        Files.writeString(dir.resolve(".zshrc"), """
                fpath=($PWD $fpath)
                autoload -U compinit && compinit -u -D
                retag() { print -rl -- "$@" > completed; exit }
                PS1='ready> '
                """);
        Programs programs = new Programs(dir);
        programs.env.put("ZDOTDIR", dir.toString());
        programs.run(Tools.require("zsh"), "-f", "-c", """
                zmodload zsh/zpty
                zpty shell zsh -d -i
                zpty -r -m shell seen '*ready>*'
                zpty -w shell $'retag reso\\tmy\\t--pref\\to\\t'
                zpty -r shell > /dev/null
                """);
        assertThat(Files.readAllLines(dir.resolve("completed")))
                .containsExactly("resolve", "my plan.yaml", "--prefer", "old");
    }
}
