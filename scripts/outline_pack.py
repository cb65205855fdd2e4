"""Work out `rules/outline.jsonl` from the syntax trees of the pack's queries.

When in doubt a query runs: SQL that is not understood is taken to return rows.
"""

import json
import re
import tempfile
from collections import ChainMap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from gpu_inquest import rules
from gpu_inquest.analyze.base.settings import Settings
from gpu_inquest.analyze.case.stages import open_case
from gpu_inquest.analyze.judge.skipping import FILTER_COLUMNS, Condition, digest, views_digest

Node = dict[str, Any]
Ctes = ChainMap[str, Condition]

SKIPPABLE_FOLDERS = ("views", "folds", "workloads", "notes", "timeline")
COMPARISONS = ("COMPARE_EQUAL", "COMPARE_IN", "~~", "like_escape", "starts_with", "regexp_matches")
TREE = "SELECT json_serialize_sql($sql, skip_null := true, skip_empty := true)"
COLUMNS = """
SELECT table_name, string_agg('"' || column_name || '" ' || data_type, ', ' ORDER BY column_index) AS sql
FROM duckdb_columns() GROUP BY ALL
"""  # noqa: E501


class _Source(NamedTuple):
    """What a FROM clause offers."""

    needs: Condition
    tables: Mapping[str, str] = {}  # By alias, the tables that every row draws on.


def outline() -> str:
    columns = _view_columns()
    lines: list[Node] = [{"written_by": "scripts/generate_docs.py", "views": views_digest()}]
    skippable = [
        *rules.rules(),
        *(q for folder in SKIPPABLE_FOLDERS for q in rules.queries(folder)),
    ]
    for query in sorted(skippable, key=lambda query: query.key):
        line = {"query": query.key, "sql": digest(query.sql), "needs": needs(query.sql)}
        lines.append(line | ({"columns": columns[query.id]} if query.is_view else {}))
    return "".join(json.dumps(line) + "\n" for line in lines)


def syntax_tree(sql: str) -> Node:
    ((tree,),) = duckdb.execute(TREE, {"sql": sql}).fetchall()
    return dict(json.loads(tree))


def needs(sql: str) -> Condition:
    """What must hold for the query to return a row."""
    statements = syntax_tree(sql).get("statements", ())
    return _query(statements[0]["node"], ChainMap(), False) if len(statements) == 1 else True


def _view_columns() -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "dmesg").write_text("[    1.000000] simulated\n")
        with open_case([[Path(folder)]], Settings(runs_every_query=True)) as database:
            return {row["table_name"]: row["sql"] for row in database.query(COLUMNS)}


def _query(node: Node, ctes: Ctes, lateral: bool) -> Condition:
    ctes = ctes.new_child()
    for cte in node.get("cte_map", {}).get("map", ()):
        ctes[cte["key"].lower()] = _query(cte["value"].get("query_node", {}), ctes, lateral)
    if node.get("type") == "SET_OPERATION_NODE":
        parts = [_query(child, ctes, lateral) for child in node["children"]]
        return parts[0] if node["setop_type"] == "EXCEPT" else _joined("any", parts)
    if node.get("type") != "SELECT_NODE" or not _needs_a_row(node, lateral):
        return True
    source = _source(node["from_table"], ctes, lateral)
    return _joined("all", [source.needs, _filters(node.get("where_clause"), source.tables)])


def _source(node: Node, ctes: Ctes, lateral: bool) -> _Source:
    if node["type"] == "BASE_TABLE" and len(node["qualified_name"]["path"]) == 1:
        name = node["table_name"].lower()
        if name in ctes:
            return _Source(ctes[name])
        tables = {} if "column_name_alias" in node else {node.get("alias", name).lower(): name}
        return _Source(name, tables)
    if node["type"] == "SUBQUERY":
        return _Source(_query(node["subquery"]["node"], ctes, lateral))
    if node["type"] != "JOIN" or node["ref_type"] == "POSITIONAL":
        return _Source(True)
    left = _source(node["left"], ctes, lateral)
    if node["join_type"] in ("LEFT", "ANTI"):
        return left
    right = _source(node["right"], ctes, True)
    if node["join_type"] not in ("INNER", "SEMI"):
        return _Source(_joined("any", [left.needs, right.needs]))
    both = {**left.tables, **right.tables}
    needed = _joined("all", [left.needs, right.needs, _filters(node.get("condition"), both)])
    return _Source(needed, both if node["join_type"] == "INNER" else left.tables)


def _needs_a_row(select: Node, lateral: bool) -> bool:
    """Whether no input means no output, which is false of an aggregate with no GROUP BY."""
    if "group_sets" in select:
        return all(select["group_sets"])
    items = select["select_list"]
    if lateral:  # Here a bare column may be the outer query's.
        return any(item["class"] == "STAR" and "relation_name" not in item for item in items)
    # An alias may stand for an aggregate, unless it names a table's own column.
    aliases = {i.get("alias", "").lower() for i in items if len(i.get("column_names", ())) < 2}
    names = (item["column_names"][0].lower() for item in items if "column_names" in item)
    return any(item["class"] == "STAR" for item in items) or any(
        name not in aliases and not name.startswith(("current_", "local")) for name in names
    )


def _filters(condition: Node | None, tables: Mapping[str, str]) -> Condition:
    """The kinds, rules or paths that the condition picks from its tables."""
    tests = (
        (table, _test(condition or {}, [[column], [alias, column]]))
        for alias, table in tables.items()
        if (column := FILTER_COLUMNS.get(table))
    )
    return _joined("all", ({"has": [table, test]} for table, test in tests if test is not True))


def _test(condition: Node, names: list[list[str]]) -> Condition:
    """What the condition asks of one column's value."""
    kind = condition.get("function_name") or condition.get("type")
    if kind in ("CONJUNCTION_AND", "CONJUNCTION_OR"):
        tests = (_test(child, names) for child in condition["children"])
        return _joined("all" if kind == "CONJUNCTION_AND" else "any", tests)
    if kind not in COMPARISONS:
        return True
    column, *others = (
        [argument["expression"] for argument in condition.get("arguments", ())]
        or condition.get("children")
        or (condition["left"], condition["right"])
    )
    literals = [other.get("literal", {}) for other in others]
    is_column = [name.lower() for name in column.get("column_names", ())] in names
    if not is_column or any(literal.get("kind") != "STRING" for literal in literals):
        return True
    first, *rest = (literal.get("text", "") for literal in literals)
    if kind == "regexp_matches":
        return True if rest else {"matches": first}
    if kind == "starts_with":
        return {"starts": first}
    if kind in ("~~", "like_escape"):  # Only its plain start is compared, which lets more through.
        return {"starts": re.split(f"[%_{re.escape(''.join(rest))}]", first)[0]}
    return {"in": [first, *rest]}


def _joined(word: str, conditions: Iterable[Condition]) -> Condition:
    """Join the conditions with `all` or `any`, flattened and with no repeats."""
    parts: list[Condition] = []
    for condition in conditions:
        if condition is True and word == "any":
            return True
        inner = condition.get(word, [condition]) if isinstance(condition, dict) else [condition]
        parts += [part for part in inner if part is not True and part not in parts]
    return {word: parts} if parts[1:] else parts[0] if parts else True
