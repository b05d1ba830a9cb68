# results/README.md describes the settings.
experiments: all
	@BIN='$(abspath $(BIN))' scripts/experiments/run.sh --scale '$(or $(SCALE),small)' \
		$(if $(DIR),--dir '$(DIR)') $(if $(RESULTS),--output '$(RESULTS)') $(ONLY)
