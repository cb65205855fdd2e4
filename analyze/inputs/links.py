"""Links inside an input. Their targets are read anyway, so a link only adds a name."""

from collections import defaultdict

MAX_HOPS = 3
MAX_NAMES = 16  # sysfs links lead in circles.


class Links:
    def __init__(self) -> None:
        self.targets: dict[str, str | None] = {}
        self._leading_to: defaultdict[str, list[str]] = defaultdict(list)
        self._names: dict[str, list[str]] = {}

    def add(self, path: str, target: str | None) -> None:
        self.targets[path] = target
        if target is not None:
            self._leading_to[target].append(path)

    def other_names(self, path: str) -> list[str]:
        """The paths that reach a file through links to it, or to a folder above it."""
        folder, slash, name = path.rpartition("/")
        return self._with_links([f"{one}{slash}{name}" for one in self._folder_names(folder)])[1:]

    def _folder_names(self, folder: str) -> list[str]:
        if folder not in self._names:
            names = [""]
            for depth, part in enumerate(folder.split("/")):
                names = self._with_links([f"{one}/{part}" if depth else part for one in names])
            self._names[folder] = names
        return self._names[folder]

    def _with_links(self, names: list[str]) -> list[str]:
        """Add the links that lead to these names. The first name stays first; short ones follow."""
        found = newest = set(names)
        for _ in range(MAX_HOPS):
            newest = {link for name in newest for link in self._leading_to.get(name, ())} - found
            if not newest:
                break
            found = found | newest
        others = sorted(found - {names[0]}, key=lambda name: (len(name), name))
        return [names[0], *others[:MAX_NAMES]]
