package dev.retag.engine.analyze.draft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DraftFileTest {
    @TempDir
    Path folder;

    @Test
    void anEmptyFileAndAnUntouchedDraftAreReplaced() throws IOException {
        DraftFile file = new DraftFile(Files.createFile(folder.resolve("plan.yaml")));

        file.write("job: first\n");
        file.write("job: second\n");

        assertThat(file.path()).content().startsWith("job: second\n");
    }

    @Test
    void aDraftEditedAnywhereIsLeftAsItIs() throws IOException {
        DraftFile file = new DraftFile(folder.resolve("plan.yaml"));
        file.write("job: first\n");
        String draft = Files.readString(file.path());

        for (String edited : new String[] {draft.replace("first", "mine"), draft + "accept: []\n", "job: mine\n"}) {
            Files.writeString(file.path(), edited);
            assertThatThrownBy(() -> file.write("job: second\n")).hasMessageContaining("not an unedited draft");
            assertThat(file.path()).content().isEqualTo(edited);
        }
    }

    @Test
    void aMissingFolderIsNamed() {
        assertThatThrownBy(new DraftFile(folder.resolve("nowhere/plan.yaml"))::checkReplaceable)
                .hasMessageContaining("nowhere does not exist");
    }
}
