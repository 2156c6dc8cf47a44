# ruff: noqa: E501
import gzip
import json
import random

import pytest

from tmcli.errors import InputError
from tmcli.text.languages import detect_language, language_code

# Model-written.
SAMPLES = {
    "en": "The parcel came three days late and the box was open. I wrote to the shop twice, but nobody has answered me yet, so I want my money back.",
    "fr": "Le colis est arrivé avec trois jours de retard et la boîte était ouverte. J'ai écrit deux fois au magasin, mais personne ne m'a encore répondu.",
    "es": "El paquete llegó con tres días de retraso y la caja estaba abierta. Escribí dos veces a la tienda, pero todavía nadie me ha contestado.",
    "pt": "A encomenda chegou com três dias de atraso e a caixa estava aberta. Escrevi duas vezes para a loja, mas ainda ninguém me respondeu.",
    "it": "Il pacco è arrivato con tre giorni di ritardo e la scatola era aperta. Ho scritto due volte al negozio, ma nessuno mi ha ancora risposto.",
    "nl": "Het pakket kwam drie dagen te laat en de doos was open. Ik heb de winkel twee keer geschreven, maar niemand heeft mij nog geantwoord.",
    "sv": "Paketet kom tre dagar för sent och lådan var öppen. Jag har skrivit till butiken två gånger, men ingen har svarat mig ännu.",
    "fi": "Paketti saapui kolme päivää myöhässä ja laatikko oli auki. Kirjoitin kauppaan kahdesti, mutta kukaan ei ole vielä vastannut minulle.",
    "pl": "Paczka przyszła z trzydniowym opóźnieniem, a pudełko było otwarte. Pisałem do sklepu dwa razy, ale nikt mi jeszcze nie odpowiedział.",
    "hu": "A csomag három nap késéssel érkezett meg, és a doboz nyitva volt. Kétszer írtam az üzletnek, de még senki sem válaszolt.",
    "ru": "Посылка пришла на три дня позже, и коробка была открыта. Я дважды писал в магазин, но мне ещё не ответили.",
    "el": "Το δέμα έφτασε με τρεις ημέρες καθυστέρηση και το κουτί ήταν ανοιχτό. Έγραψα δύο φορές στο κατάστημα.",
    "zh": "包裹晚到了三天，而且箱子是打开的。我给商店写了两次信，但是到现在还没有人回复我。",
}


@pytest.mark.parametrize(
    ("name", "code"), [("en", "en"), ("pt-BR", "pt"), ("de_DE.UTF-8", "de"), (" German", "de"), ("nb", "no")]
)
def test_codes_and_names(name, code):
    assert language_code(name) == code


def test_an_unknown_language_lists_the_known_ones():
    with pytest.raises(InputError, match=r"'klingon'.*de \(German\)"):
        language_code("klingon")


@pytest.mark.parametrize("code", SAMPLES)
def test_two_sentences_are_enough(code):
    assert detect_language(SAMPLES[code]) == code


@pytest.mark.parametrize("sample", ["", "owl big cat big dog", "12 345 6.7 " * 500, "good film\nbad film\n" * 500])
def test_too_little_evidence(sample):
    assert detect_language(sample) is None


def test_an_even_mixture_has_no_language():
    assert detect_language(SAMPLES["en"] * 40 + SAMPLES["ru"] * 50) is None


def test_control_characters_and_lone_surrogates_do_no_harm():
    assert detect_language("\x00\x92\ud83d " + SAMPLES["fr"]) == "fr"


@pytest.mark.parametrize(
    ("file", "code"),
    [
        ("20newsgroups/test", "en"),
        ("sms_spam/all", "en"),
        ("banking77/test", "en"),
        ("reuters90/test", "en"),
        ("germeval2018/test", "de"),
        ("sib200_hindi/test", "hi"),
        ("sib200_japanese/test", "ja"),
    ],
)
def test_public_corpora(corpora, file, code):
    with gzip.open(corpora / f"{file}.jsonl.gz") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    for seed in range(10):
        sample = "\n".join(text[:400] for text in random.Random(seed).sample(texts, 200))
        assert detect_language(sample[:20_000]) == code
