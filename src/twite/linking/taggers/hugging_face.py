"""Any token-classification model from Hugging Face, as `hf:NAME`."""

import threading

from twite.base.extras import import_extra
from twite.errors import TwiteError
from twite.linking.batch import Batch
from twite.linking.taggers.external import NOT_NAMES, on_tokens
from twite.linking.taggers.names import Name
from twite.records import type_named

_LONGEST_WINDOW = 512


class HuggingFaceTagger:
    def __init__(self, name: str) -> None:
        import_extra("torch", "hf")
        transformers = import_extra("transformers", "hf")
        transformers.logging.disable_progress_bar()
        transformers.logging.set_verbosity_error()
        try:
            # Safetensors only: the other weight format is a pickle.
            model = transformers.AutoModelForTokenClassification.from_pretrained(
                name, use_safetensors=True, trust_remote_code=False
            )
            pieces = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise TwiteError(
                f"cannot load the Hugging Face model {name}: {str(error).splitlines()[0]}"
            ) from error
        if not any(label[:2] in ("B-", "I-") for label in model.config.id2label.values()):
            raise TwiteError(f"{name} is not a name tagger: it has no labels such as B-PER")
        positions = getattr(model.config, "max_position_embeddings", _LONGEST_WINDOW)
        pieces.model_max_length = min(pieces.model_max_length, positions, _LONGEST_WINDOW)
        # With a stride, long texts are read to their end in overlapping windows.
        self._pipeline = transformers.pipeline(
            "ner",
            model,
            tokenizer=pieces,
            aggregation_strategy="first",
            stride=pieces.model_max_length // 8,
            device="cpu",
        )
        self._lock = threading.Lock()

    def tag(self, batch: Batch) -> list[Name]:
        names = []
        # One post at a time, since padding would make a result depend on its batch.
        for number, post in enumerate(batch.posts):
            with self._lock:
                found = (
                    self._pipeline(post.text.encode(errors="replace").decode()) if post.text.strip() else []
                )
            names += [
                Name(
                    number, each["start"], each["end"], type_named(each["entity_group"]), float(each["score"])
                )
                for each in found
                if each["entity_group"] not in NOT_NAMES
            ]
        return on_tokens(batch, names)
