"""`seshat-web recommend`: print the map that the six steps start from."""

import argparse
import json
import sys
from collections.abc import Iterator

from seshat_engine.dryrun.unpivoted_profile import profile_unpivoted
from seshat_engine.maps.chain import recommend_map
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.naming import table_slug
from seshat_engine.maps.steps import change_feed, suggestions
from seshat_engine.maps.unpivot import offers
from seshat_engine.markup.yaml_text import to_yaml
from seshat_engine.profile.issues import top_issues
from seshat_engine.profile.measure import profile_snapshot
from seshat_engine.profile.model import Profile
from seshat_engine.snapshot import temporary_snapshot
from seshat_web.cli.source import add_source_arguments, open_source, source_name
from seshat_web.cli.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_arguments(parser)
    parser.add_argument("--format", choices=["yaml", "json"], default="yaml")


def run(options: argparse.Namespace) -> int:
    with temporary_snapshot(open_source(options)) as snapshot:
        profile = profile_snapshot(snapshot)
        shown, counts = profile, _counts(profile)
        offer = offers.offer(counts)
        if unpivot := offers.recommended(counts):
            shown = profile_unpivoted(snapshot, counts, unpivot)
            counts = _counts(shown)
    verdict = "The map unpivots them." if unpivot else f"The map does not unpivot them. {offer and offer.caution}"
    serious = (f"{issue.title}. {issue.advice}" for issue in top_issues(counts) if issue.severity == "high")
    source_map = recommend_map(counts, table_slug(source_name(options)), unpivot=unpivot)
    of_unpivot = [f"{offer.fact} {verdict}"] if offer else []
    for line in (*profile.warnings, *profile.notices, *of_unpivot, *serious, *_suggested(shown, source_map)):
        print(printable(line), file=sys.stderr)
    plain = source_map.to_plain()
    print(json.dumps(plain, indent=2) if options.format == "json" else to_yaml(plain).rstrip("\n"))
    return 0


def _suggested(profile: Profile, source_map: SourceMap) -> Iterator[str]:
    """The rules that only a person may add, each as a map would write it."""
    masked = profile.sensitive_columns
    for offer in change_feed.offers(profile, source_map, masked):
        yield f"{offer.fact} Step 5 suggests {json.dumps(offer.rule.what_runs, ensure_ascii=False)}"
    for one in suggestions.suggestions(profile, source_map, masked):
        yield f"{one.fact} Step 6 suggests {json.dumps(one.derived.to_plain(), ensure_ascii=False)}"


def _counts(profile: Profile) -> Profile:
    """What the app stores, and recommends from."""
    return profile.with_values({}, masked=profile.sensitive_columns)
