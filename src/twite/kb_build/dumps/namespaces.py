"""The prefixes of pages that are not articles, for a build with no XML dump to list them."""

_EVERYWHERE = (
    "Category,Draft,Event,File,Gadget,Help,Image,Media,MediaWiki,Module,Portal,Project,Talk,Template,"
    "TimedText,Topic,User,Wikipedia"
)
_BY_LANGUAGE = {
    "en": "Book,MOS",
    "de": "Benutzer,Datei,Diskussion,Hilfe,Kategorie,Modul,Thema,Veranstaltung,Vorlage",
    "es": "Anexo,Archivo,Ayuda,Categoría,Discusión,Evento,Módulo,Plantilla,Tema,Usuario,Wikiproyecto",
    "fr": "Aide,Catégorie,Discussion,Fichier,Modèle,Portail,Projet,Référence,Sujet,Utilisateur,Wikipédia",
    "it": "Aiuto,Bozza,Categoria,Discussione,Evento,Modulo,Portale,Progetto,Utente",
    "pt": "Ajuda,Categoria,Discussão,Evento,Ficheiro,Livro,Módulo,Predefinição,Tópico,Usuário,Wikipédia",
}


def known_namespaces(language: str) -> frozenset[str]:
    """In lower case."""
    return frozenset(filter(None, f"{_EVERYWHERE},{_BY_LANGUAGE.get(language, '')}".lower().split(",")))
