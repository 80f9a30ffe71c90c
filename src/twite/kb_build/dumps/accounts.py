"""Handles and official websites, from one SPARQL query on Wikidata."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import urlencode

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from twite.errors import TwiteError
from twite.kb_build.dumps.shards import Shard, open_dump, whole
from twite.kb_build.fetching import Fetcher

# Wikimedia's own service stops a query after a minute, which is too soon for this one.
ENDPOINT = "https://qlever.dev/api/wikidata"
ACCOUNTS = pa.schema({"qid": pa.string(), "handle": pa.string(), "website": pa.string()})
HEADER = ("item", "handle", "website")
_LARGEST_ANSWER = 1 << 30
# P2002, P12361 and P4033 are X, Bluesky and Mastodon. Former handles count, since old posts use them.
# Former websites (P856) do not, since their domains are sold.
_QUERY = """\
PREFIX p: <http://www.wikidata.org/prop/>
PREFIX ps: <http://www.wikidata.org/prop/statement/>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
PREFIX schema: <http://schema.org/>
PREFIX wikibase: <http://wikiba.se/ontology#>
SELECT DISTINCT ?item ?handle ?website WHERE {
  {
    { ?item p:P2002 ?statement . ?statement ps:P2002 ?handle }
    UNION { ?item p:P12361 ?statement . ?statement ps:P12361 ?handle }
    UNION { ?item p:P4033 ?statement . ?statement ps:P4033 ?handle }
    MINUS { ?statement wikibase:rank wikibase:DeprecatedRank }
  } UNION { ?item wdt:P856 ?website }
  VALUES ?wiki { %s }
  ?article schema:isPartOf ?wiki ; schema:about ?item .
}"""


def fetch_accounts(fetcher: Fetcher, endpoint: str, wikis: Sequence[str], target: Path) -> None:
    """`target` appears only if the whole answer came and can be read."""
    query = urlencode({"query": _QUERY % " ".join(f"<https://{wiki}.wikipedia.org/>" for wiki in wikis)})
    partial = target.with_name(f"{target.name}.part")
    try:
        url = f"{endpoint}{'&' if '?' in endpoint else '?'}{query}"
        fetcher.save_answer(url, "text/csv", partial, _LARGEST_ANSWER)
        # A query that fails midway still has status 200, with its error after the rows so far.
        if not sum(map(len, read_accounts(whole(partial)))):
            raise TwiteError("the answer has no rows")
        partial.replace(target)
    except (ValueError, LookupError) as error:
        raise TwiteError("the answer is not the table that was asked for, or breaks off") from error
    finally:
        partial.unlink(missing_ok=True)


def read_accounts(shard: Shard) -> Iterator[pa.Table]:
    texts = csv.ConvertOptions(
        column_types=dict.fromkeys(HEADER, pa.string()), null_values=[""], strings_can_be_null=True
    )
    with open_dump(shard.path) as stream:
        for rows in csv.open_csv(stream, None, csv.ParseOptions(newlines_in_values=True), texts):
            qids = pc.replace_substring_regex(rows["item"], ".*/", "")
            # An unknown value comes as an address.
            handles = pc.if_else(pc.match_substring_regex(rows["handle"], r"[/:\s]"), None, rows["handle"])
            yield pa.table([qids, handles, rows["website"]], schema=ACCOUNTS)
