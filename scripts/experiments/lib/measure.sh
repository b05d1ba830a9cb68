# An experiment's words, as they act while measuring. page.sh says what each one means.
# shellcheck shell=bash disable=SC2154 # run.sh sets $id, $scale and $output

rm -rf fresh
mkdir fresh

# The file stays for the next experiment, so that writing disturbs the device less often.
data() {
    [ "$(cat "$1.size" 2>/dev/null)" != "$2" ] || return 0
    rm -f "$1" "$1.size"
    foreread mkfile "$1" "$2" >&2
    echo "$2" >"$1.size"
}

# Status 3 leaves records that say why nothing could run.
sweep() {
    sweep.sh -r "$(by_scale 1 "$2" "$2")" -o "fresh/$id.$1.jsonl" "${@:4}" --label "scale=$scale" \
        >/dev/null || [ $? -eq 3 ]
}

collect() {
    local status=0
    "${@:3}" >collected || status=$?
    [ $status -ne 3 ] || jq -cn --arg program "$3" '{schema: 1, program: $program, status: "skipped",
        error: "it cannot run here; run it by itself to see why", params: {}, totals: {}}' >collected
    [ $status -eq 0 ] || [ $status -eq 3 ] || exit $status
    jq -c --arg scale "$scale" '.labels.scale = $scale' collected >"fresh/$id.$1.jsonl"
}

# Earlier records are replaced only by a whole experiment.
finish() {
    rm -f "$output"/{records,plots}/"$id".*
    mv fresh/* "$output/records"
}

for word in experiment ratio figure claim untold needs_cpus check because; do
    eval "$word() { :; }"
done
