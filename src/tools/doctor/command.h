#ifndef FRD_TOOLS_DOCTOR_COMMAND_H
#define FRD_TOOLS_DOCTOR_COMMAND_H

#include "tools/doctor/doctor.h"

void doctor_print_text(const struct frd_diagnosis *diagnosis);
void doctor_print_json(const struct frd_diagnosis *diagnosis);

#endif
