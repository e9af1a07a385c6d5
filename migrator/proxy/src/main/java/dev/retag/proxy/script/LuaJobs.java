package dev.retag.proxy.script;

import dev.retag.proxy.route.JobIndex;
import dev.retag.proxy.route.JobNames;
import dev.retag.proxy.route.Naming;
import dev.retag.redis.lua.LuaFiles;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The chain of jobs as Lua, in which a name costs the same however many jobs there are. See jobs.lua. */
final class LuaJobs {
    private static final String TEMPLATE = LuaFiles.oneLine(Prelude.class, "jobs.lua");

    private final List<String> formOfJob;
    private final List<String> forms;

    private LuaJobs(List<JobNames> jobs) {
        List<String> general =
                jobs.stream().map(job -> new LuaRules(job, stemOf(job)).lua()).toList();
        Map<String, Long> users = general.stream().collect(Collectors.groupingBy(form -> form, Collectors.counting()));
        // A form that is shared builds its patterns as it runs, so a job that shares none keeps its literals.
        formOfJob = IntStream.range(0, jobs.size())
                .mapToObj(job -> users.getOrDefault(general.get(job), 0L) > 1
                        ? general.get(job)
                        : new LuaRules(jobs.get(job), "").lua())
                .toList();
        forms = formOfJob.stream().distinct().toList();
    }

    /** The body of the prelude's {@code locate}. */
    static String locate(Naming naming) {
        if (naming.jobs().size() < 2) {
            return naming.jobs().stream()
                    .map(job -> new LuaRules(job, "").lua())
                    .collect(Collectors.joining());
        }
        LuaJobs jobs = new LuaJobs(naming.jobs());
        return Prelude.fill(TEMPLATE, gap -> switch (gap) {
            case "UNANCHORED" ->
                jobs.offers(new JobIndex.Anchor("", naming.index().unanchored()));
            case "TREE" -> jobs.tree(naming.index().root(), -1);
            default -> jobs.choice(0, jobs.forms.size());
        });
    }

    /** What jobs.lua has as {@code s} whenever it runs this job. Empty if that is not always the same. */
    private static String stemOf(JobNames job) {
        List<String> anchors = JobIndex.anchorsOf(job.patterns());
        return anchors.size() == 1 && !anchors.get(0).contains("\0")
                ? anchors.get(0).replace("}", "")
                : "";
    }

    private String offers(JobIndex.Anchor anchor) {
        return anchor.jobs().stream()
                .map(job -> "T(" + job + "," + forms.indexOf(formOfJob.get(job)) + "," + LuaRules.quote(anchor.text())
                        + ")")
                .collect(Collectors.joining());
    }

    /** @param loaded the offset of the byte that {@code b} holds */
    private String tree(JobIndex.@Nullable Branch branch, int loaded) {
        if (branch == null) {
            return "";
        }
        JobIndex.Anchor anchor = branch.anchor();
        if (anchor != null) {
            return offers(anchor) + tree(branch.above(), loaded);
        }
        int offset = branch.offset();
        return (offset == loaded ? "" : "b=k:byte(p+" + offset + ")or 0 ") + "if b<" + branch.pivot() + " then "
                + tree(branch.below(), offset) + "else " + tree(branch.above(), offset) + "end ";
    }

    private String choice(int from, int to) {
        int middle = (from + to) / 2;
        return to - from == 1
                ? forms.get(from)
                : "if form < " + middle + " then " + choice(from, middle) + "else " + choice(middle, to) + "end ";
    }
}
