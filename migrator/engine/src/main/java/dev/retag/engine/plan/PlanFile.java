package dev.retag.engine.plan;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.PatternException;
import dev.retag.client.names.Rule;
import dev.retag.redis.split.Relaxations;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** Reads a plan file. Every fault is a usage error that gives the file, the line, the cause and the fix. */
public final class PlanFile {
    /** The most rules, and the most {@code keep} patterns. */
    static final int MAX_PATTERNS = 1000;

    private static final List<String> PLAN_FIELDS =
            List.of("job", "keep", "rules", "independent", "pipelines", "stored-names", "accept", "version");
    private static final List<String> RULE_FIELDS = List.of("from", "to");
    private static final String RULE_FORM = "Write each rule as \"- from: PATTERN\", with \"to: PATTERN\" on the next"
            + " line, indented as far as \"from\".";

    /** Job names stand inside braces and between colons in retag's own keys, and in the globs that find those. */
    private static final Pattern JOB_NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,63}");

    /** Any escape of a double-quoted scalar; group 1 is set where YAML's reading of it is not the pattern language's. */
    private static final Pattern YAML_ESCAPE =
            Pattern.compile("\\\\(?:x([89a-fA-F]\\p{XDigit}|[35][cC])|.)", Pattern.DOTALL);

    /** What word processors and web pages put in place of quotes and spaces. YAML takes them for part of the text. */
    private static final Pattern TYPOGRAPHIC_EDGE =
            Pattern.compile("^[\\p{Pi}\\p{Pf}\\p{Zs}\\p{Cf}\u201e`]|[\\p{Pi}\\p{Pf}\\p{Zs}\\p{Cf}]$");

    private final YamlFile file;

    private PlanFile(YamlFile file) {
        this.file = file;
    }

    public static Plan read(Path path) {
        return new PlanFile(YamlFile.read(path)).plan();
    }

    /** A pattern as a YAML scalar that reads back unchanged. Its control bytes must already be written as \xNN. */
    public static String quote(String pattern) {
        return pattern.contains("\\") || pattern.contains("\"")
                ? "'" + pattern.replace("'", "''") + "'"
                : "\"" + pattern + "\"";
    }

    private Plan plan() {
        Node root = file.root()
                .orElseThrow(() -> file.error(
                        1, "the plan is empty. It needs \"job\" and \"rules\"; plans/ has examples to start from."));
        checkVersion(root);
        Map<String, Node> fields = fields(
                root, PLAN_FIELDS, "Write the plan as \"job: NAME\" and \"rules:\", each at the start of a line.");
        Node job = fields.get("job");
        if (job == null) {
            throw file.error(root, "\"job\" is missing. Name the job with a line such as: job: tenant-42");
        }
        List<Node> rules = list(fields.get("rules"), "rules");
        if (rules.isEmpty()) {
            throw file.error(fields.getOrDefault("rules", root), "the plan has no \"rules\". " + RULE_FORM);
        }
        return new Plan(
                jobName(job),
                mapping(list(fields.get("keep"), "keep"), rules),
                accepted(list(fields.get("accept"), "accept")),
                rewrites(fields.get("stored-names")),
                relaxations(list(fields.get("independent"), "independent"), fields.get("pipelines")));
    }

    private Relaxations relaxations(List<Node> independent, @Nullable Node pipelines) {
        String order = pipelines == null ? "ordered" : text(pipelines, "pipelines");
        if (pipelines != null && !order.equals("ordered") && !order.equals("unordered")) {
            throw file.error(
                    pipelines,
                    "\"pipelines\" is " + shown(order) + ". Write \"pipelines: unordered\" to let one connection's"
                            + " commands overtake each other between nodes, or \"pipelines: ordered\", the default.");
        }
        try {
            return Relaxations.of(
                    independent.stream()
                            .map(node -> pattern(node, "independent"))
                            .toList(),
                    order.equals("unordered"));
        } catch (PatternException e) {
            throw file.error(
                    independent.get(e.index()),
                    "\"independent\" entry " + (e.index() + 1) + " " + e.problem() + " " + e.fix());
        }
    }

    private boolean rewrites(@Nullable Node node) {
        if (node == null) {
            return false;
        }
        String word = text(node, "stored-names");
        if (!word.equals("rewrite") && !word.equals("refuse")) {
            throw file.error(
                    node,
                    "\"stored-names\" is " + shown(word) + ". Write \"stored-names: rewrite\" to have key"
                            + " names in values rewritten at the cutover, or \"stored-names: refuse\", the default.");
        }
        return word.equals("rewrite");
    }

    /** Comes first, since the fields of a later version would only be reported as unknown. */
    private void checkVersion(Node root) {
        if (!(root instanceof MappingNode mapping)) {
            return;
        }
        for (NodeTuple field : mapping.getValue()) {
            if (field.getKeyNode() instanceof ScalarNode name
                    && name.getValue().equals("version")
                    && !text(field.getValueNode(), "version").equals("1")) {
                throw file.error(
                        name, "this retag reads only plans of version 1. Write \"version: 1\", or upgrade retag.");
            }
        }
    }

    private String jobName(Node node) {
        String name = text(node, "job");
        if (!JOB_NAME.matcher(name).matches()) {
            throw file.error(
                    node,
                    "the job name " + shown(name) + " cannot be part of a key name. Use up to 64 letters, digits,"
                            + " dots, dashes and underscores, starting with a letter or digit, such as tenant-42.");
        }
        return name;
    }

    private Mapping mapping(List<Node> keepNodes, List<Node> ruleNodes) {
        List<String> keep =
                keepNodes.stream().map(node -> pattern(node, "keep")).toList();
        List<Node> froms = new ArrayList<>();
        List<Node> tos = new ArrayList<>();
        List<Rule> rules = new ArrayList<>();
        for (Node node : ruleNodes) {
            Map<String, Node> fields = fields(node, RULE_FIELDS, RULE_FORM);
            Node from = fields.get("from");
            Node to = fields.get("to");
            if (from == null || to == null) {
                throw file.error(node, "this rule has no \"" + (from == null ? "from" : "to") + "\". " + RULE_FORM);
            }
            froms.add(from);
            tos.add(to);
            rules.add(new Rule(pattern(from, "from"), pattern(to, "to")));
        }
        try {
            return Mapping.of(keep, rules);
        } catch (PatternException e) {
            List<Node> nodes = switch (e.field()) {
                case KEEP -> keepNodes;
                case FROM -> froms;
                case TO -> tos;
            };
            throw file.error(nodes.get(e.index()), String.valueOf(e.getMessage()));
        }
    }

    private String pattern(Node node, String field) {
        if (node instanceof MappingNode && file.source(node).startsWith("{")) {
            throw file.error(node, YamlFile.QUOTE_BRACES);
        }
        String pattern = text(node, field);
        ScalarStyle style = ((ScalarNode) node).getScalarStyle();
        if (style == ScalarStyle.DOUBLE_QUOTED) {
            checkYamlEscapes(node);
        }
        if (style == ScalarStyle.PLAIN && TYPOGRAPHIC_EDGE.matcher(pattern).find()) {
            throw file.error(
                    node,
                    "\"" + field + "\" starts or ends with a typographic quote or space, which would become part of"
                            + " the key name. Put the pattern in straight quotes (\").");
        }
        boolean block = style == ScalarStyle.LITERAL || style == ScalarStyle.FOLDED;
        if (block ? pattern.contains("\n") : YamlFile.line(node.getStartMark()) != YamlFile.line(node.getEndMark())) {
            throw file.error(
                    node,
                    "\"" + field + "\" runs over a line break, which would put a space or a newline into the key"
                            + " name. Write the pattern on one line, in quotes.");
        }
        return pattern;
    }

    private void checkYamlEscapes(Node node) {
        Matcher escape = YAML_ESCAPE.matcher(file.source(node));
        while (escape.find()) {
            if (escape.group(1) != null) {
                throw file.error(
                        node,
                        "inside double quotes YAML reads " + escape.group() + " as the character U+00"
                                + escape.group(1) + ", not as that byte of a key name. For the byte, put the pattern"
                                + " in single quotes; for the character, type it.");
            }
        }
    }

    private Set<String> accepted(List<Node> nodes) {
        Set<String> entries = new HashSet<>();
        for (Node node : nodes) {
            if (node instanceof MappingNode cases) {
                cases.getValue().forEach(one -> entries.addAll(acceptedCases(one)));
            } else {
                entries.add(acceptedCode(node).toString());
            }
        }
        return entries;
    }

    private List<String> acceptedCases(NodeTuple entry) {
        FindingCode code = acceptedCode(entry.getKeyNode());
        if (!code.hasCases()) {
            throw file.error(entry.getKeyNode(), code + " has no single cases. To accept it, write only: - " + code);
        }
        Node given = entry.getValueNode();
        return (given instanceof SequenceNode several ? several.getValue() : List.of(given))
                .stream()
                        .map(node ->
                                Plan.entry(code, pattern(node, code.toString()).strip()))
                        .toList();
    }

    private FindingCode acceptedCode(Node node) {
        String typed = text(node, "accept");
        FindingCode code = FindingCode.parse(typed)
                .orElseThrow(() -> file.error(
                        node,
                        shown(typed) + " is not a finding. \"accept\" takes a list of: " + acceptable()
                                + " For one case, paste the line that the finding gives."));
        if (!code.isAcceptable()) {
            throw file.error(
                    node,
                    code + " cannot be accepted, because the job cannot succeed while it holds. Remove it from"
                            + " \"accept\"; retag plan then says how to fix it.");
        }
        return code;
    }

    private static String acceptable() {
        return Arrays.stream(FindingCode.values())
                .filter(FindingCode::isAcceptable)
                .map(FindingCode::toString)
                .collect(Collectors.joining(", ", "", "."));
    }

    private Map<String, Node> fields(Node node, List<String> known, String form) {
        if (!(node instanceof MappingNode mapping)) {
            throw file.error(node, "expected fields here, each with a colon and a space after its name. " + form);
        }
        Map<String, Node> fields = new HashMap<>();
        for (NodeTuple field : mapping.getValue()) {
            Node at = field.getKeyNode();
            String name = at instanceof ScalarNode scalar ? scalar.getValue() : file.source(at);
            if (!known.contains(name)) {
                throw file.error(
                        at,
                        "unknown field " + shown(name) + ". The fields here are " + String.join(", ", known) + ". "
                                + (RULE_FIELDS.contains(name) ? RULE_FORM : "Check its spelling and indentation."));
            }
            if (fields.put(name, field.getValueNode()) != null) {
                throw file.error(
                        at,
                        "\"" + name + "\" is given twice, so one would be ignored. "
                                + (RULE_FIELDS.contains(name) ? RULE_FORM : "Merge the two."));
            }
        }
        return fields;
    }

    /** A field left empty is an empty list, and a single value is a list of one. */
    private List<Node> list(@Nullable Node node, String field) {
        if (node == null || isNull(node)) {
            return List.of();
        }
        List<Node> items = node instanceof SequenceNode sequence ? sequence.getValue() : List.of(node);
        if (items.size() > MAX_PATTERNS) {
            throw file.error(
                    items.get(MAX_PATTERNS),
                    "\"" + field + "\" may hold at most " + MAX_PATTERNS + " entries. Use a placeholder, as in"
                            + " {tenant:<t>}, to cover many tags at once, or split the plan into several jobs.");
        }
        return items;
    }

    private String text(Node node, String field) {
        if (isNull(node)) {
            throw file.error(node, "\"" + field + "\" has an empty value. Fill it in, or remove the line.");
        }
        if (!(node instanceof ScalarNode scalar)) {
            throw file.error(node, "\"" + field + "\" takes text here, not a list or fields. Put the text in quotes.");
        }
        return scalar.getValue();
    }

    private static boolean isNull(Node node) {
        return node instanceof ScalarNode scalar
                && scalar.isPlain()
                && Set.of("", "~", "null").contains(scalar.getValue());
    }

    private static String shown(String typed) {
        return "\"" + Key.of(typed.length() > 80 ? typed.substring(0, 80) + "..." : typed) + "\"";
    }
}
