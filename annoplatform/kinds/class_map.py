"""How one list of classes became another. Boxes and entity types are classes here too."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from annoplatform.errors import InputError


@dataclass(frozen=True)
class ClassMap:
    """`moves` gives each class of `before` its name in `after`, and lacks the removed ones."""

    before: Sequence[str]
    after: Sequence[str]
    moves: Mapping[str, str]

    @classmethod
    def between(cls, before: Sequence[str], after: Sequence[str]) -> Self:
        """With nothing renamed: a class that is in both lists stays itself."""
        kept = set(after)
        return cls(list(before), list(after), {name: name for name in before if name in kept})

    @classmethod
    def of(
        cls,
        before: Sequence[str],
        *,
        rename: Mapping[str, str] | None = None,
        remove: Sequence[str] = (),
        add: Sequence[str] = (),
        order: Sequence[str] | None = None,
    ) -> Self:
        """`rename` and `remove` take today's names, all at once; `add` and `order` the new ones."""
        rename, known, removed = rename or {}, set(before), set(remove)
        for field, names in (("rename", rename), ("remove", remove)):
            if unknown := [name for name in names if name not in known]:
                message = f"There is no “{unknown[0]:.80}”. There are: {', '.join(before):.500}."
                raise InputError(message, field=field)
        if both := [name for name in remove if name in rename]:
            raise InputError(f"“{both[0]}” cannot be both renamed and removed.", field="remove")
        moves = {name: rename.get(name, name) for name in before if name not in removed}
        staying = {old for old, new in moves.items() if old == new}
        # A class that is merged into one that stays takes that one's place.
        after = dict.fromkeys(new for old, new in moves.items() if old == new or new not in staying)
        for name in add:
            if name in after:
                raise InputError(f"There is already a “{name}”.", field="add")
            after[name] = None
        if order is not None and sorted(order) != sorted(after):
            raise InputError(f"List each of these once: {', '.join(after):.500}.", field="order")
        return cls(list(before), list(after if order is None else order), moves)

    def then(self, later: "ClassMap") -> "ClassMap":
        moves = {old: later.moves[new] for old, new in self.moves.items() if new in later.moves}
        return ClassMap(self.before, later.after, moves)

    def reversed(self) -> "ClassMap":
        """A merged class goes back to the first of its parts."""
        moves = {new: self.before[at[0]] for new, at in self.sources.items() if at}
        return ClassMap(self.after, self.before, moves)

    @cached_property
    def sources(self) -> dict[str, list[int]]:
        """For each class of `after`, in order, the places in `before` of those that it holds."""
        found: dict[str, list[int]] = {name: [] for name in self.after}
        for at, name in enumerate(self.before):
            if name in self.moves:
                found[self.moves[name]].append(at)
        return found

    @property
    def added(self) -> list[str]:
        return [name for name, at in self.sources.items() if not at]

    @cached_property
    def removed(self) -> list[str]:
        return [name for name in self.before if name not in self.moves]

    @property
    def merged(self) -> dict[str, list[str]]:
        """The parts of each class that has several."""
        several = ((name, at) for name, at in self.sources.items() if len(at) > 1)
        return {name: [self.before[each] for each in at] for name, at in several}

    @property
    def renamed(self) -> dict[str, str]:
        """Those that only take another name."""
        alone = ((old, new) for old, new in self.moves.items() if len(self.sources[new]) == 1)
        return {old: new for old, new in alone if old != new}

    @property
    def reordered(self) -> bool:
        places = [at[0] for at in self.sources.values() if len(at) == 1]
        return places != sorted(places)

    @property
    def loses(self) -> bool:
        """Whether no later change can take it back."""
        return bool(self.removed or self.merged)

    @cached_property
    def only_renames(self) -> bool:
        """Whether every class keeps its place, and there is no other."""
        return [self.moves.get(name) for name in self.before] == list(self.after)

    @property
    def changes_nothing(self) -> bool:
        return self.only_renames and not self.renamed

    def in_words(self) -> list[str]:
        parts = [f"rename “{old}” to “{new}”" for old, new in self.renamed.items()]
        for name, olds in self.merged.items():
            others = " and ".join(f"“{old}”" for old in olds if old != name)
            parts.append(f"merge {others} into “{name}”")
        parts += [f"remove “{name}”" for name in self.removed]
        parts += [f"add “{name}”" for name in self.added]
        return [*parts, "change the order"] if self.reordered else parts
