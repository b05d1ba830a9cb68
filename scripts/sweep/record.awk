# Reads result records, also those that another JSON tool has respaced, sorted or escaped.

# A whole JSON object shrinks to one value when its innermost parts are folded again and again.
function is_record(line) {
    if (line !~ /^[{]/ || line !~ /"schema" *:/)
        return 0
    gsub(/\\./, "_", line)
    gsub(/"[^"]*"/, "S", line)
    gsub(/-?[0-9][-+.0-9eE]*|true|false|null/, "V", line)
    gsub(/[ \t]/, "", line)
    while (gsub(/\[([SV](,[SV])*)?\]|[{](S:[SV](,S:[SV])*)?[}]/, "V", line) > 0)
        continue
    return line == "V"
}

function hexadecimal(digits,    value, at) {
    for (at = 1; at <= length(digits); at++)
        value = value * 16 + index("123456789abcdef", tolower(substr(digits, at, 1)))
    return value
}

function utf8(code,    tail, room) {
    if (code < 128)
        return sprintf("%c", code)
    for (room = 64; code >= room; room /= 2) {
        tail = sprintf("%c", 128 + code % 64) tail
        code = int(code / 64)
    }
    return sprintf("%c", 256 - 2 * room + code) tail
}

# Returns the first string in REST, and leaves in REST what follows it.
function take_string(    text, letter, code) {
    REST = substr(REST, index(REST, "\"") + 1)
    while (match(REST, /["\\]/)) {
        text = text substr(REST, 1, RSTART - 1)
        if (substr(REST, RSTART, 1) == "\"") {
            REST = substr(REST, RSTART + 1)
            break
        }
        letter = substr(REST, RSTART + 1, 1)
        REST = substr(REST, RSTART + 2)
        if (letter == "u") {
            code = hexadecimal(substr(REST, 1, 4))
            REST = substr(REST, 5)
            if (code >= 55296 && code < 56320) {
                code = 65536 + (code - 55296) * 1024 + hexadecimal(substr(REST, 3, 4)) - 56320
                REST = substr(REST, 7)
            }
            letter = utf8(code)
        } else if (index("bfnrt", letter) > 0) {
            letter = substr("\b\f\n\r\t", index("bfnrt", letter), 1)
        }
        text = text letter
    }
    return text ""
}

# Fills `labels`, and returns the rest of the record, where no label can pass for a field.
function read_labels(line, labels,    before, name) {
    split("", labels)
    if (!match(line, /"labels" *: *[{]/))
        return line
    before = substr(line, 1, RSTART - 1)
    REST = substr(line, RSTART + RLENGTH)
    while (REST ~ /^[ ,]*"/) {
        name = take_string()
        labels[name] = take_string()
    }
    return before REST
}

function read_status(fields) {
    if (!match(fields, /"status" *: */))
        return ""
    REST = substr(fields, RSTART + RLENGTH)
    return take_string()
}
