/* Runs a policy that is linked in, on the simulated cloud disk, and prints the record. */
#include <foreread/policy.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    struct frd_spec *const spec = frd_spec_new("stream");
    if (spec == NULL)
        return FRD_FAILED;

    /* A refusal is remembered, and comes back in the result. */
    frd_spec_set_policy(spec, &frd_user_policy);
    frd_spec_set(spec, "backend", "sim");
    frd_spec_set(spec, "device", "cloud");
    frd_spec_set(spec, "pattern", "rhythm");
    frd_spec_set(spec, "seed", "1");

    struct frd_result *const result = frd_run(spec);
    char *const record = result != NULL ? frd_result_json(result) : NULL;
    const enum frd_status status = record != NULL ? frd_result_status(result) : FRD_FAILED;
    if (record != NULL)
        puts(record);

    free(record);
    frd_result_free(result);
    frd_spec_free(spec);
    return (int)status;
}
