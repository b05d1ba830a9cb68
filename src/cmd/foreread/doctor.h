#ifndef FRD_CMD_FOREREAD_DOCTOR_H
#define FRD_CMD_FOREREAD_DOCTOR_H

#include "doctor/doctor.h"

void doctor_print_text(const struct frd_diagnosis *diagnosis);
void doctor_print_json(const struct frd_diagnosis *diagnosis);

#endif
