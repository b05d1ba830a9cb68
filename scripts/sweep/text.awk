# Text for messages, for the shell and for JSON. Every awk here runs with LC_ALL=C, on bytes.

BEGIN {
    for (byte = 1; byte < 256; byte++)
        CODE[sprintf("%c", byte)] = byte
    CONTROL = "[\001-\010\013-\037\177]|\302[\200-\237]"
}

# A terminal would obey a control character in a name. Tabs and line ends stay.
function printable(text) {
    gsub(CONTROL, "?", text)
    return text
}

function say(message) {
    print ENVIRON["me"] ": " printable(message) | "cat >&2"
    close("cat >&2")
}

# END blocks still run after this, and must look at REFUSED.
function refuse(message) {
    say(message)
    REFUSED = 1
    exit 2
}

function begins(text, start) {
    return substr(text, 1, length(start)) == start
}

function trim(text) {
    sub(/^[ \t\r]+/, "", text)
    sub(/[ \t\r]+$/, "", text)
    return text
}

# A line as an editor saved it, without a byte-order mark and the white space at its ends.
function clean_line(text) {
    return trim(begins(text, "\357\273\277") ? substr(text, 4) : text)
}

# Unlike gsub, it gives backslashes and ampersands no meaning.
function replace(text, old, new,    done, at) {
    for (done = ""; (at = index(text, old)) > 0; text = substr(text, at + length(old)))
        done = done substr(text, 1, at - 1) new
    return done text
}

# The pattern is a string because BusyBox would take the backslash of \/ into the set.
function shell_word(text) {
    return text ~ "^[-A-Za-z0-9_./=:,+@]+$" ? text : "'" replace(text, "'", "'\\''") "'"
}

# The same on one line, for a shell that has set $newline.
function shell_line_word(text) {
    return replace(shell_word(text), "\n", "'\"$newline\"'")
}

# The same for a terminal: the shell makes each control character from its code.
function shell_printable_word(text,    done, at) {
    for (text = shell_word(text); match(text, CONTROL); text = substr(text, RSTART + RLENGTH)) {
        done = done substr(text, 1, RSTART - 1) "'\"$(printf '"
        for (at = RSTART; at < RSTART + RLENGTH; at++)
            done = done "\\" sprintf("%03o", CODE[substr(text, at, 1)])
        done = done "')\"'"
    }
    return done text
}

# The length of the UTF-8 character at a position, or 0 if it is not well formed.
function character_length(text, at,    code, size, i, byte) {
    code = CODE[substr(text, at, 1)]
    if (code < 128)
        return 1
    if (code < 194 || code > 244)
        return 0
    size = 2 + (code >= 224) + (code >= 240)
    code %= size == 2 ? 32 : size == 3 ? 16 : 8
    for (i = 1; i < size; i++) {
        byte = CODE[substr(text, at + i, 1)]
        if (byte < 128 || byte > 191)
            return 0
        code = code * 64 + byte - 128
    }
    if (size == 3 && (code < 2048 || (code >= 55296 && code < 57344)))
        return 0
    return size == 4 && (code < 65536 || code > 1114111) ? 0 : size
}

function is_utf8(text,    at, size) {
    for (at = 1; at <= length(text); at += size)
        if ((size = character_length(text, at)) == 0)
            return 0
    return 1
}

function json_string(text,    json, at, size, letter) {
    for (at = 1; at <= length(text); at += size + (size == 0)) {
        size = character_length(text, at)
        letter = substr(text, at, size)
        if (size == 0)
            letter = "\\ufffd"
        else if (letter == "\"" || letter == "\\")
            letter = "\\" letter
        else if (size == 1 && (CODE[letter] < 32 || CODE[letter] == 127))
            letter = sprintf("\\u%04x", CODE[letter])
        json = json letter
    }
    return "\"" json "\""
}
