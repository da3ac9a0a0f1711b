/* config_keys.h: what the reader of config files needs of the table of keys. */
#pragma once

#include "heddle/config_file.h"

bool config_is_in_range(const struct heddle_config_key *key, uint64_t value);
void config_store(struct heddle_config *config, const struct heddle_config_key *key,
                  uint32_t value);
