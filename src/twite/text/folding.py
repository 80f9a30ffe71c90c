"""The one function that turns a name into its key, at build and at look-up."""

import html
import unicodedata

import regex

# Names that a sign makes what they are: "C#", "A*" and ".NET".
SIGNED_NAME = r"(?<![\w*\#])(?:[A-Za-z]\#|A\*)(?![\w*\#])|(?<![\w.])\.(?:NET|Net)\b"
_SIGNED = regex.compile(SIGNED_NAME)
_SPELLED_OUT = {"&": "and", "+": "plus"}
# Letters that Unicode does not decompose, but that people type without their stroke.
_PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
_REPLACEMENTS = str.maketrans(_SPELLED_OUT | _PLAIN_LETTERS)
_DOLLAR_AS_S = regex.compile(r"(?<=\p{L})\$(?=\p{L})")
# Only the Latin block of accents goes: in many scripts the other marks are vowels.
_DROPPED = regex.compile(r"[^\p{L}\p{N}\p{M}]|[\u0300-\u036f\u20d0-\u20ff\ufe00-\ufe0f\u02bb\u02bc]")
WORD_PATTERN = r"[\pL\pN\pM]+(?:['’.$][\pL\pN\pM]+)*"
_WORD = regex.compile(WORD_PATTERN)
_ACCOUNT_PADDING = regex.compile(
    r"^(?:the|real|official|its|iam|im)+|(?:official|online|music|news|hq|tv|uk|us|usa)$"
)
_ASCII_DROPPED = bytes(code for code in range(128) if not chr(code).isalnum())
CHARACTER_REFERENCE = r"&(?:amp;)*(?:amp|lt|gt|quot|apos|nbsp|\#\d{1,7}|\#[xX][0-9a-fA-F]{1,6});"
_REFERENCE = regex.compile(CHARACTER_REFERENCE)
_REPEATED_ESCAPES = regex.compile(r"(?:amp;)+(?=.)")


def unescape(text: str) -> str:
    """Undo the HTML escaping of exports, however many times it was applied."""
    return _REFERENCE.sub(lambda found: html.unescape(_REPEATED_ESCAPES.sub("", found[0])), text)


def fold(name: str) -> str:
    """Drop case, accents, spaces and punctuation: "Barack Obama" and "#barackobama" meet."""
    if name.isalnum() and name.isascii():
        return name.lower()
    if "#" in name or "*" in name or ".N" in name:
        name = _SIGNED.sub(
            lambda found: found[0].replace("#", "sharp").replace("*", "star").replace(".", "dot"), name
        )
    if "&" in name:
        name = unescape(name)
    if "$" in name:
        name = _DOLLAR_AS_S.sub("s", name)
    if name.isascii():
        name = name.lower().replace("&", "and").replace("+", "plus")
        return name.encode().translate(None, _ASCII_DROPPED).decode()
    name = unicodedata.normalize("NFKD", name.replace("™", "")).casefold()
    return _DROPPED.sub("", name.translate(_REPLACEMENTS))


def count_words(name: str) -> int:
    return len(_WORD.findall(name))


def word_count_bit(name: str) -> int:
    return 1 << (min(max(count_words(name), 1), 8) - 1)


def hangs_on_a_sign(name: str) -> bool:
    """Whether folding loses a sign that makes the name what it is, as in ".com"."""
    return (name.startswith(".") or name.endswith(("#", "*"))) and not _SIGNED.search(name)


def without_padding(key: str) -> str:
    """Without the words that accounts add to a name that is taken: "thereal", "online"."""
    return _ACCOUNT_PADDING.sub("", key)


def handle_key(handle: str) -> str:
    """Handles are identifiers, so only their case is folded: @a_b is not @ab."""
    return "@" + handle.lstrip("@＠").lower()


def ticker_key(ticker: str) -> str:
    return "$" + fold(ticker)
