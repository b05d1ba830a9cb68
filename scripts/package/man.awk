# Goes with help.awk. Prints the scdoc file `source`, with these filled in for the command `page`:
# @NAME@, @SUMMARY@, and the two "; from --help" lines, which become whole sections.

function escaped(text) {
    gsub(/[\\*_]/, "\\\\&", text)
    return text
}

# scdoc gives a meaning to these at the start of a line.
function plain(text) {
    return (text ~ /^[-.#;[|\]`]/ ? "\\" : "") escaped(text)
}

function page_name(command) {
    gsub(/ /, "-", command)
    return command
}

# Indented lines keep their layout, and the others are filled.
function print_lines(text,    count, lines, at, literal, indented) {
    sub(/^\n+/, "", text)
    sub(/\n+$/, "", text)
    count = split(text, lines, "\n")
    for (at = 1; at <= count; at++) {
        indented = lines[at] ~ /^  /
        if (indented != literal + 0)
            print (literal ? "```\n" : at == 1 ? "```" : "\n```")
        literal = indented
        if (literal) {
            gsub(/\\/, "&&", lines[at])
            print substr(lines[at], 3)
        } else {
            print plain(lines[at])
        }
    }
    print literal ? "```\n" : ""
}

function print_section(title, text) {
    if (text !~ /[^\n]/)
        return
    print "# " title "\n"
    print_lines(text)
}

function print_usage(    count, lines, at) {
    print "# SYNOPSIS\n"
    count = split(USAGE[page], lines, "\n") - 1
    for (at = 1; at <= count; at++)
        print "*" page "*" escaped(substr(lines[at], length(page) + 1)) (at < count ? "++" : "\n")
    print_section("DESCRIPTION", ABOUT[page])
}

function print_commands(    at, child) {
    print "# COMMANDS\n"
    for (at = 1; at <= CHILDREN[page]; at++) {
        child = page " " CHILD[page, at]
        print "*" CHILD[page, at] "*\n\t" plain(SUMMARY[child]) "; see *" page_name(child) "*(1)\n"
    }
}

function print_options(    number, at) {
    print "# OPTIONS\n"
    for (number = 1; number <= OPTIONS[page]; number++) {
        at = page SUBSEP number
        if (at in GROUP)
            print "## " plain(GROUP[at]) "\n"
        printf "%s*%s*", SHORT[at] == "" ? "" : "*" SHORT[at] "*, ", LONG[at]
        print ARGUMENT[at] == "" ? "" : " _" escaped(ARGUMENT[at]) "_"
        print "\t" plain(TEXT[at]) "\n"
    }
}

function print_rest() {
    if (CHILDREN[page])
        print_commands()
    print_options()
    print_section("NOTES", NOTES[page])
    print_section("EXIT STATUS", STATUS[page])
    print_section("EXAMPLES", EXAMPLES[page])
}

function replace(text, hole, filling,    at) {
    at = index(text, hole)
    return at ? substr(text, 1, at - 1) filling substr(text, at + length(hole)) : text
}

END {
    while ((getline line <source) > 0) {
        if (line == "; from --help: usage")
            print_usage()
        else if (line == "; from --help: the rest")
            print_rest()
        else
            print replace(replace(line, "@NAME@", page_name(page)), "@SUMMARY@", escaped(SUMMARY[page]))
    }
}
