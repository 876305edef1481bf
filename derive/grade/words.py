"""What the marker says, in one table a language. LaTeX stands between dollars."""

from collections.abc import Mapping
from types import MappingProxyType

_PHRASES: Mapping[str, tuple[str, str]] = MappingProxyType(
    {
        # Outcomes
        "correct": ("correct", "correct"),
        "mistake": ("mistake", "erreur"),
        "incomplete": ("incomplete", "incomplet"),
        "answer-only": ("answer only", "résultat seul"),
        "review": ("to be reviewed", "à relire"),
        "is correct": (
            "Every goal is reached, and no step is wrong.",
            "Tous les objectifs sont atteints, sans erreur.",
        ),
        "is mistake": ("At least one step is wrong.", "Au moins une étape est fausse."),
        "is incomplete": (
            "No step is wrong, but the work does not reach what was asked.",
            "Aucune étape n’est fausse, mais le travail n’aboutit pas à ce qui est demandé.",
        ),
        "is answer-only": (
            "A result is stated without its working.",
            "Un résultat est énoncé sans le calcul qui y mène.",
        ),
        "is review": ("A person must read this work.", "Ce travail doit être relu par une personne."),
        # Goals
        "reached": ("Reached on {}.", "Atteint : {}."),
        "thin": (
            "Stated on {}, after little working: a person must say whether that is enough.",
            "Énoncé ({}) après peu de calculs : une personne doit dire si cela suffit.",
        ),
        "asserted": (
            "Stated on {}, but no chain of steps leads to it from what was given. Show each step.",
            "Énoncé ({}), mais aucune suite d’étapes n’y mène depuis les données. Détaillez les étapes.",
        ),
        "unrecognised": (
            "There is work for this, but it was not recognised: a person must read it.",
            "Il y a un travail sur ce point, mais il n’a pas été reconnu : une personne doit le lire.",
        ),
        "carried": ("Worked to an end on {}, through a mistake.", "Mené à son terme ({}), avec une erreur."),
        "followed through": (
            "Worked to an end on {}. It carries an earlier mistake, which costs nothing here.",
            "Mené à son terme ({}). Une erreur antérieure s’y reporte, sans rien coûter ici.",
        ),
        "begun": (
            "Begun, but not finished: go on until the result is stated.",
            "Commencé, mais pas terminé : poursuivez jusqu’au résultat.",
        ),
        "missed": (
            "Not reached: no chain of steps leads to it from the problem as set. Start from what is given.",
            "Non atteint : aucune suite d’étapes n’y mène depuis le problème posé. Partez des données.",
        ),
        "elsewhere": (
            "Not reached: the objective on {} is not the one that was set. Start again from ${}$.",
            "Non atteint : le critère ({}) n’est pas celui de l’énoncé. Repartez de ${}$.",
        ),
        "assumes": (
            "Not reached: {} holds only under an assumption that was not given. Treat the general case.",
            "Non atteint : une étape ({}) suppose une hypothèse qui n’est pas donnée. Traitez le cas général.",
        ),
        # Steps
        "wrong step": ("The step on {} is wrong.", "Une étape est fausse : {}."),
        "unchecked step": ("The step on {} could not be checked.", "Une étape n’a pas pu être vérifiée : {}."),
        "no formula": (
            "No formula was found: mathematics must be LaTeX, between dollars.",
            "Aucune formule trouvée : les mathématiques doivent être en LaTeX, entre dollars.",
        ),
        "unmarked formula": (
            "The text from {} seems to have a formula with no dollars around it, which was not read.",
            "Le texte ({}) semble contenir une formule sans dollars, qui n’a pas été lue.",
        ),
        "costs": ("{} taken off", "{} en moins"),
        "unconfirmed": (
            "The answer of goal {} could be neither verified nor refuted, so work that misses it goes to review.",
            "La réponse {} n’a pu être ni vérifiée ni réfutée : les copies qui n’y arrivent pas sont à relire.",
        ),
        "has picture": (
            "The rest may be in a picture or a file that was not read.",
            "La suite est peut-être dans une image ou un fichier qui n’a pas été lu.",
        ),
        "false value": ("this is not the value of the quantity", "ce n’est pas la valeur de cette quantité"),
        "withheld": ("this is not the result", "ce n’est pas le résultat"),
        "from given": ("follows from what is given", "découle des données"),
        "not from given": ("this does not follow from what is given", "ceci ne découle pas des données"),
        "given gradient": ("the gradient is set to zero", "le gradient est annulé"),
        # Advice
        "redo": (
            "work this line out again from the one before it, one operation at a time",
            "refaites cette ligne à partir de la précédente, une opération à la fois",
        ),
        "divides by a matrix": (
            "one cannot divide by a matrix: multiply by its inverse, on the left or on the right",
            "on ne divise pas par une matrice, on multiplie par son inverse, à gauche ou à droite",
        ),
        "splits the inverse of a sum": (
            "the inverse of a sum is not the sum of the inverses: keep the sum together",
            "l’inverse d’une somme n’est pas la somme des inverses, alors gardez la somme entière",
        ),
        "inverts an oblong matrix": (
            "a matrix that is not square has no inverse: keep it inside a square product",
            "une matrice non carrée n’a pas d’inverse, alors gardez-la dans un produit carré",
        ),
        # Submissions
        "unreadable": ("Not marked: {}.", "Non noté : {}."),
        "several": ("it is not clear which file to mark: {}", "on ne sait pas quel fichier noter : {}"),
        "overdue": ("Not marked: checking was cut off after {} s.", "Non noté : vérification interrompue après {} s."),
        "crashed": ("Not marked: derive failed on this work ({}).", "Non noté : derive a échoué sur ce travail ({})."),
        "stale override": (
            "The work has changed since its override was written.",
            "Le travail a changé depuis que sa note a été fixée à la main.",
        ),
        # Notes on a run
        "ignored": ("{} is not a submission, and was ignored.", "{} n’est pas une copie, et a été ignoré."),
        "unmatched override": (
            "The override for {} matches no submission.",
            "La note fixée pour {} ne correspond à aucune copie.",
        ),
        "missing": (
            "{} is in the worksheet, but handed in nothing.",
            "{} figure dans la feuille, mais n’a rien rendu.",
        ),
        "not in sheet": (
            "{} handed in work, but is not in the worksheet.",
            "{} a rendu une copie, mais ne figure pas dans la feuille.",
        ),
        "unscaled": (
            "The worksheet gives no maximum, so its grades are out of {}.",
            "La feuille n’indique pas de barème : ses notes sont sur {}.",
        ),
        "kept": (
            "{} keeps the grade {} that the worksheet had or locks; derive gives {}.",
            "{} garde la note {} que la feuille contenait ou verrouille ; derive donne {}.",
        ),
        "edited": (
            "A sheet had been changed by hand, and is kept as {}. Put your own marks in overrides.toml.",
            "Une feuille avait été modifiée à la main : elle est gardée sous {}. Mettez vos notes dans overrides.toml.",
        ),
        # Pages
        "the work": ("The work, step by step", "La copie, étape par étape"),
        "by teacher": ("This mark was set by the teacher.", "Cette note a été fixée par l’enseignant·e."),
        "automatic": ("What the automatic check found", "Ce qu’a trouvé la vérification automatique"),
        "record": ("Version {}, exercise {}.", "Version {}, exercice {}."),
        "marked": ("{} of {} marked", "{} copies notées sur {}"),
        "average": ("Mean {}, median {}, out of {}.", "Moyenne {}, médiane {}, sur {}."),
        "queue": ("To review", "À relire"),
        "to copy": ("Entry for overrides.toml", "Entrée pour overrides.toml"),
        "notes": ("Notes", "Remarques"),
        "commonest": ("Commonest mistakes", "Erreurs les plus fréquentes"),
        "other mistake": ("other mistakes", "autres erreurs"),
        "shortfalls": ("Goals not reached", "Objectifs non atteints"),
        "class asserted": ("Stated without working.", "Énoncé sans calcul."),
        "class begun": ("Not finished.", "Pas terminé."),
        "class missed": ("Not reached.", "Non atteint."),
        "all marks": ("All marks", "Toutes les notes"),
        "student": ("Student", "Étudiant·e"),
        "id": ("Id", "Identifiant"),
        "outcome": ("Outcome", "Résultat"),
        "score": ("Score", "Note"),
        "overridden": ("overridden", "note fixée"),
        "late": ("late", "en retard"),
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
        # Notes on files and sheets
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
        # The class page and the review page
        "by hand": ("marked by hand", "noté à la main"),
        "files": ("Files", "Fichiers"),
        "parts": ("Parts", "Parties"),
        "part": ("Part {}", "Partie {}"),
        "so far": ("Earned so far:", "Acquis jusqu’ici :"),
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
LANGUAGES = ("en", "fr")


def phrase(key: str, lang: str, *values: object) -> str:
    return _PHRASES[key][LANGUAGES.index(lang)].replace(" :", "\N{NO-BREAK SPACE}:").format(*values)


def number(value: float, lang: str = "en") -> str:
    return f"{round(value, 2):.10g}".replace(".", "," if lang == "fr" else ".")
