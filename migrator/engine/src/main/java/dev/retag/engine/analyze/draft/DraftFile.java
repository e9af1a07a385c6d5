package dev.retag.engine.analyze.draft;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.engine.OutputFiles;
import dev.retag.engine.RetagException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.zip.CRC32;

/** The file that a draft goes to. Its last line holds a checksum, by which an untouched draft is known. */
public record DraftFile(Path path) {
    private static final String SEAL = "\n# A later draft replaces this file only if it is unedited. Checksum (v1): ";
    private static final long LARGEST_DRAFT = 16 << 20;

    /** Refuses a file that cannot be written, or that holds anything but an untouched draft. */
    public void checkReplaceable() {
        OutputFiles.checkWritable(path, "--suggest");
        if (holdsText() && !isUntouched()) {
            throw RetagException.usage(path + " exists, and is not an unedited draft of retag's, so it is left as it"
                    + " is. Give --suggest another file, or delete this one.");
        }
    }

    boolean holdsText() {
        return Files.isRegularFile(path) && path.toFile().length() > 0;
    }

    void write(String yaml) {
        checkReplaceable();
        try {
            Files.writeString(path, sealed(yaml));
        } catch (IOException e) {
            throw RetagException.failed("Cannot write the plan to " + path + ": " + e.getMessage() + ".", e);
        }
    }

    private boolean isUntouched() {
        try {
            String text = Files.size(path) > LARGEST_DRAFT ? "" : Files.readString(path, ISO_8859_1);
            int seal = text.lastIndexOf(SEAL);
            return seal >= 0 && text.equals(sealed(text.substring(0, seal)));
        } catch (IOException e) {
            throw RetagException.failed("Cannot read " + path + ". Give --suggest another file.", e);
        }
    }

    private static String sealed(String yaml) {
        CRC32 checksum = new CRC32();
        checksum.update(yaml.getBytes(ISO_8859_1));
        return yaml + SEAL + HexFormat.of().toHexDigits((int) checksum.getValue()) + "\n";
    }
}
