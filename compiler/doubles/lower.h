/* lower.h: the pass that leaves no arithmetic on doubles. */
#pragma once

#include "ir/pass.h"

bool lower_doubles(const struct ir_pass *pass);
