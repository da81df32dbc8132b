"""The base of everything that is stored."""

import msgspec


class Record(msgspec.Struct, omit_defaults=True):
    """Stored without its default values, so a released field's name, meaning and default never change.

    A new field needs a default. Readers skip the fields that they don't know.
    """
