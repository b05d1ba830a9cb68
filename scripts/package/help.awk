# Reads the output of help.sh, for man.awk and completion.awk. For each command c of COMMAND[1..]:
#   USAGE[c], ABOUT[c], NOTES[c], STATUS[c], EXAMPLES[c]   lines of its help
#   CHILD[c, 1..CHILDREN[c]], and SUMMARY[c " " child]     its subcommands
#   LONG, SHORT, ARGUMENT and TEXT[c, 1..OPTIONS[c]]       its options
#   GROUP[c, n]                                            the heading above option n, if any

function take_option(    at, halves, word) {
    at = command SUBSEP (++OPTIONS[command])
    split(substr($0, 3), halves, /   */)
    TEXT[at] = halves[2]
    word = 1
    if ($1 ~ /^-.,$/)
        SHORT[at] = substr($(word++), 1, 2)
    LONG[at] = $word
    ARGUMENT[at] = substr(halves[1], index(halves[1], $word) + length($word) + 1)
}

function continue_option(    at) {
    at = command SUBSEP OPTIONS[command]
    sub(/^ */, TEXT[at] == "" ? "" : " ")
    TEXT[at] = TEXT[at] $0
}

function take_child(    name) {
    name = CHILD[command, ++CHILDREN[command]] = $1
    sub(/^ *[^ ]* */, "")
    SUMMARY[command " " name] = $0
}

/^=== / { command = COMMAND[++COMMANDS] = substr($0, 5); part = "usage"; next }
/^Commands.*:$/ { part = "commands"; next }
/^Options( for .*)?:$/ {
    part = "options"
    if (sub(/^Options for /, "For "))
        GROUP[command, OPTIONS[command] + 1] = substr($0, 1, length($0) - 1)
    next
}
/^Examples:$/ { part = "examples"; next }
sub(/^Exit status: /, "") { part = "status" }

$0 == "" && part != "about" { part = part == "usage" ? "about" : "notes" }

part == "usage" { USAGE[command] = USAGE[command] substr($0, 8) "\n" }
part == "about" { ABOUT[command] = ABOUT[command] $0 "\n" }
part == "commands" { take_child() }
part == "options" { if (/^  -/) take_option(); else continue_option() }
part == "notes" { NOTES[command] = NOTES[command] $0 "\n" }
part == "status" { STATUS[command] = STATUS[command] $0 "\n" }
part == "examples" { EXAMPLES[command] = EXAMPLES[command] $0 "\n" }
