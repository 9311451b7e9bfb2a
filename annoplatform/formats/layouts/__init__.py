"""The ways in which files arrange labels. A new one is a module and a line here."""

from annoplatform.formats.layouts.base import Layout
from annoplatform.formats.layouts.label_studio import LabelStudio
from annoplatform.formats.layouts.mturk import MTurk, is_mturk
from annoplatform.formats.layouts.plain import long_or_wide
from annoplatform.formats.layouts.tagged import Tagged
from annoplatform.formats.layouts.toloka import Toloka, is_toloka
from annoplatform.formats.table import Table


def detect_layout(table: Table) -> Layout:
    if table.format == "CoNLL":
        return Tagged(table)
    if table.format == "JSON" and table.records.is_label_studio:
        return LabelStudio(table)
    if table.options.layout is None and is_mturk(table):
        return MTurk(table)
    if table.options.layout is None and is_toloka(table):
        return Toloka(table)
    return long_or_wide(table)
