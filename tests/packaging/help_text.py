"""The commands and their flags, as --help prints them."""

import functools
import re

from command import heddle

COMMANDS = re.findall(r"^  ([a-z-]+)  +[A-Z]", heddle("--help").stdout, re.MULTILINE)


@functools.cache
def help_of(command):
    return heddle(f"{command} --help").stdout


def flags_of(command):
    pairs = re.findall(r"^  (?:(?:-., |    )(--[\w-]+)|(-\w) )", help_of(command), re.MULTILINE)
    return {long or short for long, short in pairs} - {"--usage"}
