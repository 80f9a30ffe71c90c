"""Train the shipped weights of the collective method on the public gold sets.

python -m training.collective
"""

from training import datasets
from training.chunks import with_kb_titles
from training.paths import SAMPLE_KB
from twite import Post
from twite.base import packaged
from twite.kb.store import KnowledgeBase
from twite.linking.methods.collective.training import train


def training_posts(kb: KnowledgeBase) -> tuple[list[Post], list[Post]]:
    """The public gold, as training and development posts."""
    examples = [with_kb_titles(example, kb) for example in datasets.gold()]
    return [e.post for e in examples if not e.validation], [e.post for e in examples if e.validation]


def main() -> None:
    kb = KnowledgeBase(SAMPLE_KB)
    weights = train(*training_posts(kb), kb)
    packaged.COLLECTIVE_WEIGHTS.write_bytes(weights.to_json())
    print(weights)


if __name__ == "__main__":
    main()
