"""A location model: a scorer of text, blended with how common a place is and how near the mentioned ones."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, Self

import msgspec
import numpy as np
from scipy.special import softmax

from twite.base.arrays import Floats
from twite.base.extras import import_extra
from twite.base.versions import check_version
from twite.errors import TwiteError
from twite.geo.examples import Example, Level, words_of
from twite.geo.linear import LinearScorer
from twite.geo.scorers import Scorer, Tokens
from twite.geo.sphere import kilometres, points_of
from twite.linking.methods.model_files import ModelFile

FORMAT, FORMAT_VERSION = "twite location model", 2
Learner = Literal["linear", "bilstm"]
PlaceUse = Literal["none", "names", "coordinates"]
_DAMAGE = (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error, msgspec.MsgspecError)
_NEAR_KM = (50, 300)
_MOST_TOKENS_FOR_BILSTM = 100
_GROUPS_AT_ONCE = 1000


class Label(msgspec.Struct):
    """A state lies where its training authors do, and `share` is their share of all."""

    name: str
    lat: float
    lon: float
    share: float


class Description(ModelFile):
    """`blend` has the weights of the terms, by level: first for states, then for cities.

    `trained_on` has the fingerprints of the training authors. Version 1 lacks them.
    """

    learner: Learner
    places: PlaceUse
    states: list[Label]
    cities: list[Label]
    words: list[str] = msgspec.field(default_factory=list)
    blend: dict[Level, list[list[float]]] = msgspec.field(default_factory=dict)
    salt: str = ""
    trained_on: list[str] | None = None

    def fingerprint(self, example: Example) -> str:
        """A hash of the post's author or, if it has none, of its text."""
        name = (example.author or example.text).strip().lstrip("@").casefold()
        return hashlib.sha256(f"{self.salt} {name}".encode(errors="replace")).hexdigest()[:12]

    def tokens_of(self, examples: Sequence[Example]) -> Tokens:
        most = _MOST_TOKENS_FOR_BILSTM if self.learner == "bilstm" else None
        return [words_of(example, with_places=self.places != "none", most=most) for example in examples]


class Prediction(NamedTuple):
    """The state and the city are predicted apart, so they may disagree. The point is the city's."""

    state: str
    state_probability: float
    city: str
    city_probability: float
    lat: float
    lon: float


class LocationModel:
    def __init__(self, description: Description, scorer: Scorer) -> None:
        self.description, self.scorer = description, scorer

    def predict(
        self, examples: Sequence[Example], groups: Sequence[Sequence[int]], level: Level
    ) -> Iterator[Prediction]:
        """A prediction for each group of posts."""
        about = self.description
        for at in range(0, len(groups), _GROUPS_AT_ONCE):
            terms = self.terms(examples, groups[at : at + _GROUPS_AT_ONCE])
            states, cities = (
                softmax(each @ np.array(weights), axis=1)
                for each, weights in zip(terms, about.blend[level], strict=True)
            )
            for of_state, of_city in zip(states, cities, strict=True):
                state, city = about.states[of_state.argmax()], about.cities[of_city.argmax()]
                odds = (round(float(each.max()), 3) for each in (of_state, of_city))
                yield Prediction(state.name, next(odds), city.name, next(odds), city.lat, city.lon)

    def terms(self, examples: Sequence[Example], groups: Sequence[Sequence[int]]) -> tuple[Floats, Floats]:
        """For states and for cities, by group and label: its score, its log share, two degrees of
        nearness to the mentioned places and, for a city, its state's score."""
        about, chosen = self.description, [examples[post] for posts in groups for post in posts]
        bounds = np.cumsum([0, *map(len, groups)]).tolist()
        scores = self.scorer.scores(about.tokens_of(chosen), list(map(range, bounds, bounds[1:])))
        labels = [*about.states, *about.cities]
        terms = np.zeros((*scores.shape, 5), np.float32)
        terms[..., 0], terms[..., 1] = scores, np.log([label.share for label in labels])
        points = points_of(labels)
        for group, posts in enumerate(groups if about.places == "coordinates" else ()):
            if places := [(place.lat, place.lon) for post in posts for place in examples[post].places]:
                distinct, counts = np.unique(places, axis=0, return_counts=True)
                distances = kilometres(distinct[:, None], points)
                terms[group, :, 2:4] = np.log1p([counts @ np.exp(-distances / km) for km in _NEAR_KM]).T
        states = len(about.states)
        column_of = {state.name: column for column, state in enumerate(about.states)}
        for column, city in enumerate(about.cities, states):
            own = column_of.get(city.name.rpartition(", ")[2])
            terms[:, column, 4] = scores[:, :states].min(axis=1) if own is None else scores[:, own]
        return terms[:, :states], terms[:, states:]

    def to_bytes(self) -> bytes:
        described = msgspec.json.encode(msgspec.structs.replace(self.description, words=self.scorer.words))
        file = io.BytesIO()
        np.savez_compressed(
            file, allow_pickle=False, description=np.frombuffer(described, np.uint8), **self.scorer.arrays
        )
        return file.getvalue()

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as stored:
                arrays = dict(stored)
            described = arrays.pop("description").tobytes()
            version = msgspec.json.decode(described, type=ModelFile).version
            check_version(f"the model {path}", version, (1, FORMAT_VERSION))
            about = msgspec.json.decode(described, type=Description)
            width = len(about.states) + len(about.cities)
            if about.learner == "linear":
                return cls(about, LinearScorer(about.words, arrays, width))
            import_extra("torch", "geo")
            from twite.geo.bilstm import BilstmScorer

            return cls(about, BilstmScorer(about.words, arrays, len(about.states), width))
        except OSError as error:
            raise TwiteError(f"cannot read the model {path}: {error.strerror}") from error
        except _DAMAGE as error:
            raise TwiteError(f"{path} is damaged, or not a model from `twite geo train` ({error})") from error
