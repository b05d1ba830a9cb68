foreread-postgres-check(1) "foreread"

# NAME

foreread-postgres-check - test tune's advice on a throwaway PostgreSQL server

; from --help: usage
; from --help: the rest
# SEE ALSO

*foreread*(1), *foreread-tune*(1), *foreread-report*(1), *postgres*(1)

The full manual is in _share/doc/foreread/docs_ under the installation's prefix.
There, _postgres.md_ calls this command _scripts/postgres-check.sh_.
