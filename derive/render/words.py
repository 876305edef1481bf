"""The words of the reports themselves, in one table a language."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

from derive.errors import InputError
from derive.render.outline import Tone
from derive.results import Mistake

SIGNS: Mapping[Tone, str] = MappingProxyType(
    {"proved": "✓", "tested": "≈", "given": "≔", "slip": "!", "wrong": "×", "unchecked": "?", "carried": "↳"}
)

_FRENCH_NAMES: Mapping[str, str] = MappingProxyType(
    {
        "abstract": "Résumé",
        "algorithm": "Algorithme",
        "chapter": "Chapitre",
        "corollary": "Corollaire",
        "definition": "Définition",
        "drawing not shown": "Dessin non affiché",
        "equation": "Équation",
        "example": "Exemple",
        "exercise": "Exercice",
        "figure": "Figure",
        "lemma": "Lemme",
        "picture not shown": "Image non affichée",
        "proof": "Démonstration",
        "proposition": "Proposition",
        "references": "Références",
        "remark": "Remarque",
        "section": "Section",
        "solution": "Solution",
        "table": "Tableau",
        "theorem": "Théorème",
    }
)

Counted = tuple[str, str]  # the singular and the plural, each with {} for the number


@dataclass(frozen=True)
class Words:
    lang: str
    colon: str
    verdicts: Mapping[Tone, str]
    counts: Mapping[Tone, Counted]
    meanings: Mapping[Tone, str]
    mistakes: Mapping[Mistake, str]
    some_wrong: Counted
    some_unchecked: Counted
    all_hold: str
    nothing_found: str
    more: str
    step: str
    line: str
    cell: str
    carries: str
    carried: str
    reading: str
    rules: str
    assumes: str
    mistake: str
    counterexample: str
    left_side: str
    right_side: str
    repair: str
    remove: str
    hint: str
    summary: str
    key: str
    symbols: str
    contents: str
    evidence: str
    assumed: str
    argument: str
    names: Mapping[str, str]  # of the parts of a document, by their English name
    credit: str

    def counted(self, forms: Counted, number: int) -> str:
        return forms[number != 1].format(number)


ENGLISH = Words(
    lang="en",
    colon=":",
    verdicts={tone: tone for tone in SIGNS} | {"carried": "carries a mistake"},
    counts={
        "proved": ("{} proved", "{} proved"),
        "tested": ("{} tested", "{} tested"),
        "given": ("{} given", "{} given"),
        "slip": ("{} slip", "{} slips"),
        "wrong": ("{} wrong", "{} wrong"),
        "unchecked": ("{} unchecked", "{} unchecked"),
        "carried": ("{} carries a mistake", "{} carry a mistake"),
    },
    meanings={
        "proved": "holds for every size and value that the assumptions allow",
        "tested": "no proof was found, but exact evaluation agreed at several sizes",
        "given": "a definition, a declaration or an imposed condition: nothing to judge",
        "slip": "false as written, but true once one name or size is re-read",
        "wrong": "fails under every reasonable reading",
        "unchecked": "could not be read or decided",
        "carried": "follows rightly from a wrong line, so its result is not to be trusted",
    },
    mistakes={
        "sign": "a sign",
        "factor": "a factor",
        "transpose": "a transpose",
        "order": "the order of a product",
        "missing-term": "a missing term",
        "extra-term": "an extra term",
        "shape": "shapes that do not fit",
        "inverse": "an inverse",
        "index": "an index",
    },
    some_wrong=("{} step is wrong.", "{} steps are wrong."),
    some_unchecked=("No mistake found, but {} step is unchecked.", "No mistake found, but {} steps are unchecked."),
    all_hold="Every step holds.",
    nothing_found="No step to judge was found.",
    more="and {} more",
    step="step {}",
    line="line {}",
    cell="cell {}",
    carries="carries line {}",
    carried="This step is right in itself, but carries the mistake of line {}.",
    reading="Read as",
    rules="Rules",
    assumes="Assumes",
    mistake="Mistake",
    counterexample="Counterexample",
    left_side="left side",
    right_side="right side",
    repair="Repair",
    remove="remove",
    hint="Hint",
    summary="Summary",
    key="What the verdicts mean",
    symbols="How the symbols were read",
    contents="Contents",
    evidence="Evidence",
    assumed="Assumed",
    argument="Argued in prose, not machine-proved",
    names={name: name.capitalize() for name in _FRENCH_NAMES},
    credit="Checked by derive. Only formulas are judged, never the prose around them.",
)

FRENCH = Words(
    lang="fr",
    colon="\N{NO-BREAK SPACE}:",
    verdicts={
        "proved": "prouvé",
        "tested": "testé",
        "given": "donné",
        "slip": "coquille",
        "wrong": "faux",
        "unchecked": "non vérifié",
        "carried": "hérite d’une erreur",
    },
    counts={
        "proved": ("{} prouvée", "{} prouvées"),
        "tested": ("{} testée", "{} testées"),
        "given": ("{} donnée", "{} données"),
        "slip": ("{} coquille", "{} coquilles"),
        "wrong": ("{} fausse", "{} fausses"),
        "unchecked": ("{} non vérifiée", "{} non vérifiées"),
        "carried": ("{} hérite d’une erreur", "{} héritent d’une erreur"),
    },
    meanings={
        "proved": "vrai pour toutes les tailles et toutes les valeurs permises par les hypothèses",
        "tested": "aucune preuve trouvée, mais le calcul exact concorde à plusieurs tailles",
        "given": "une définition, une déclaration ou une condition imposée\N{NO-BREAK SPACE}: rien à juger",
        "slip": "faux tel quel, mais vrai en relisant un nom ou une taille",
        "wrong": "faux quelle que soit la lecture raisonnable",
        "unchecked": "n’a pas pu être lu ou tranché",
        "carried": "découle bien d’une ligne fausse\N{NO-BREAK SPACE}: son résultat n’est pas fiable",
    },
    mistakes={
        "sign": "un signe",
        "factor": "un facteur",
        "transpose": "une transposée",
        "order": "l’ordre d’un produit",
        "missing-term": "un terme manquant",
        "extra-term": "un terme en trop",
        "shape": "des dimensions incompatibles",
        "inverse": "un inverse",
        "index": "un indice",
    },
    some_wrong=("{} étape est fausse.", "{} étapes sont fausses."),
    some_unchecked=(
        "Aucune erreur trouvée, mais {} étape n’est pas vérifiée.",
        "Aucune erreur trouvée, mais {} étapes ne sont pas vérifiées.",
    ),
    all_hold="Toutes les étapes sont justes.",
    nothing_found="Aucune étape à juger n’a été trouvée.",
    more="et {} de plus",
    step="étape {}",
    line="ligne {}",
    cell="cellule {}",
    carries="hérite de la l. {}",
    carried="Cette étape est juste en soi, mais hérite de l’erreur de la ligne {}.",
    reading="Lecture",
    rules="Règles",
    assumes="Hypothèses",
    mistake="Erreur",
    counterexample="Contre-exemple",
    left_side="membre de gauche",
    right_side="membre de droite",
    repair="Correction",
    remove="supprimer",
    hint="Conseil",
    summary="Bilan",
    key="Sens des verdicts",
    symbols="Lecture des symboles",
    contents="Sommaire",
    evidence="Justifications",
    assumed="Hypothèse",
    argument="Argument rédigé, non prouvé par la machine",
    names=_FRENCH_NAMES,
    credit="Vérifié par derive. Seules les formules sont jugées, jamais le texte qui les entoure.",
)

LANGUAGES = MappingProxyType({words.lang: words for words in (ENGLISH, FRENCH)})


def words_for(lang: str) -> Words:
    if lang not in LANGUAGES:
        raise InputError(f"there are no reports in {lang!r}: choose {' or '.join(LANGUAGES)}")
    return LANGUAGES[lang]
