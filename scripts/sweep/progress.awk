# Reads the output file, with its NUL bytes turned into \001, to learn which runs are done.
# It sets DONE[host, round, cell], COUNT[host, status] and, after a torn last line, TORN_AT.

function reject(number, problem) {
    refuse(ENVIRON["out"] ":" number ": " problem "; the file is left as it is. Name another with -o")
}

# What a write that was cut short leaves: a record's start, or after a power cut, zeros.
function is_torn(line,    start) {
    start = "{\"schema\":1,\"program\":\""
    if (RECORDS > 0)
        return line ~ /^[{\001]/
    sub(/\001+$/, "", line)
    gsub(/ /, "", line)
    return line != "" && (begins(line, start) || begins(start, line))
}

# A record that was edited badly, or appended to a torn one, must not be cut off.
function has_finished_record(line) {
    if (substr(line, 2) ~ /[{]"schema": *1, *"program"/)
        return 1
    gsub(/\\./, "", line)
    gsub(/"[^"]*("|$)/, "", line)
    return line ~ /^[{]/ && gsub(/[{]/, "", line) <= gsub(/[}]/, "", line)
}

function why_not(line) {
    if (line ~ /[}]\r+[{]/)
        return ": the lines end in CR alone, and must end in LF or CRLF"
    return line ~ /^[{].*"schema" *:/ ? ": it is not one valid JSON object" : ""
}

function count_record(line,    labels, status, host, round, cell) {
    status = read_status(read_labels(line, labels))
    if (labels["sweep"] != FINGERPRINT "")
        reject(NR, "this record is not from this sweep: the parameters or the command differ")
    host = IN_FLEET ? labels["host"] : ""
    round = labels["repeat"] + 0
    if ((cell = cell_of(labels)) < 0 || round < 1 || status !~ /^(ok|failed|skipped|interrupted)$/)
        reject(NR, "this record's labels or status have been changed")
    RECORDS++
    if (status == "interrupted" || round > REPEATS || (host, round, cell) in DONE)
        return
    DONE[host, round, cell] = 1
    COUNT[host, status]++
}

function runs_left(host) {
    return CELLS * REPEATS - COUNT[host, "ok"] - COUNT[host, "failed"] - COUNT[host, "skipped"]
}

{
    line = clean_line($0)
    if (line != "" && TORN_LINE)
        reject(TORN_LINE, "this is not a whole result record; each must be on one line")
    if (is_record(line)) {
        count_record(line)
    } else if (line != "") {
        if (!is_torn(line) || has_finished_record(line))
            reject(NR, "this is not a result record" why_not(line))
        TORN_LINE = NR
        TORN_AT = OFFSET + 0
    }
    OFFSET += length($0) + 1
}
