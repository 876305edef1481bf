"""What is said about files, sheets and the review queue, in English and French. `words` speaks of the work itself."""

from collections.abc import Mapping
from types import MappingProxyType

from derive.grade.words import LANGUAGES

_NOTICES: Mapping[str, tuple[str, str]] = MappingProxyType(
    {
        # Why a submission is in review
        "unsupported": (
            "only Markdown, LaTeX, notebooks, Word (.docx) and PDF are read, and this is {}",
            "seuls Markdown, LaTeX, les notebooks, Word (.docx) et PDF sont lus, et il s’agit de {}",
        ),
        "guessed": (
            "Only its name says that {} is this student's. Give the Canvas gradebook with --worksheet to confirm it.",
            "Seul son nom rattache {} à cette copie. Donnez le carnet Canvas avec --worksheet pour le confirmer.",
        ),
        "outdated": (
            "This was marked against an earlier version of the exercise: mark it again.",
            "Cette copie a été notée avec une version antérieure de l’exercice : relancez la notation.",
        ),
        "may be misread": (
            "This file may have been misread, so no mark is taken off until a person has compared it with our reading.",
            "Ce fichier a pu être mal lu : aucun point n’est retiré avant qu’une personne ait vérifié notre lecture.",
        ),
        "not all verified": (
            "Not all of this file's mathematics was read and verified.",
            "Les mathématiques de ce fichier n’ont pas toutes été lues et vérifiées.",
        ),
        "not found": ("Part {} was not found complete.", "La partie {} n’a pas été trouvée complète."),
        # Notes on a run
        "copy": (
            "{} is taken as a copy of {}, and was not marked.",
            "{} est pris pour une copie de {}, et n’a pas été noté.",
        ),
        "not read": ("{} also handed in {}, which was not read.", "{} a aussi rendu {}, qui n’a pas été lu."),
        "earlier": (
            "Marks kept from earlier runs: {}. Add --replace to drop them.",
            "Notes gardées des passages précédents : {}. Ajoutez --replace pour les retirer.",
        ),
        "replaced": ("{} takes the place of {}, which has the same id.", "{} remplace {}, qui a le même identifiant."),
        "on paper": (
            "The override for {} matches no submission, so it is listed as work handed in on paper.",
            "La note fixée pour {} ne correspond à aucune copie : elle compte comme une copie papier.",
        ),
        "scale": (
            "The worksheet is marked on a scale. Each score takes the nearest label: {}.",
            "La feuille utilise un barème à niveaux. Chaque note prend le niveau le plus proche : {}.",
        ),
        "not returned": (
            "Canvas cannot take back feedback for {}: paste it into a comment from feedback/{}.",
            "Canvas ne peut pas reprendre le retour pour {} : copiez-le dans un commentaire depuis feedback/{}.",
        ),
        # Pages
        "by hand": ("marked by hand", "noté à la main"),
        "files": ("Files", "Fichiers"),
        "parts": ("Parts", "Parties"),
        "part": ("Part {}", "Partie {}"),
        "so far": ("Earned so far, before any deduction:", "Acquis jusqu’ici, avant toute retenue :"),
        "more": ("{} more", "{} de plus"),
        "how to settle": (
            "To settle or change a mark, run this in the folder that holds this page:",
            "Pour fixer ou changer une note, lancez ceci dans le dossier de cette page :",
        ),
        "change": ("Change", "Modifier"),
        "comment": ("Comment for the student", "Commentaire pour l’étudiant·e"),
        "save": ("Save", "Enregistrer"),
        "undo": ("Back to the automatic mark", "Revenir à la note automatique"),
        "add paper": ("Work handed in on paper", "Copie rendue sur papier"),
        "findings": ("What to look at", "À regarder"),
        "page place": ("page {}, {} cm from the top", "page {}, à {} cm du haut"),
        "all hold": ("Every step that was read holds.", "Toutes les étapes lues sont justes."),
        "read as": ("Read as", "Lu ainsi"),
        "seems wrong": ("a step seems wrong", "une étape semble fausse"),
        "not checked": ("not checked", "non vérifié"),
    }
)


def notice(key: str, lang: str, *values: object) -> str:
    return _NOTICES[key][LANGUAGES.index(lang)].replace(" :", "\N{NO-BREAK SPACE}:").format(*values)
