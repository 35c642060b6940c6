package english_test

import (
	"testing"

	"github.com/spanqa/spanqa/internal/english"
)

func TestTerseEnglishMayBeEnglish(t *testing.T) {
	questions := []string{"refund deadline", "kubernetes pod restart policy default value", "café hours", "Beyoncé", "What is the total?"}
	for _, passage := range []string{
		"Invoice total due upon receipt",
		"Preheat oven to 180C. Mix flour, sugar, butter, eggs. Bake 25 minutes until golden.",
		"Ingredients: pasta, pecorino romano, guanciale, egg yolks, black pepper.",
		"The café serves crème brûlée.",
		"Patient denies fever, nausea, dyspnea. Abdomen soft, nontender. Continue metformin.",
		"Dose 5 µg daily, max 20 µg.",
		"José Müller joined Société Générale in 2019.",
		"Gödel proved incompleteness; Schrödinger devised a wave equation.",
		"import os\ndef load(path):\n    return open(path).read()",
		"SELECT name, email FROM users WHERE active ORDER BY name",
		"TERMS AND CONDITIONS APPLY TO ALL ORDERS PLACED ONLINE",
	} {
		for _, question := range questions {
			if !english.MayBe("", question, passage) {
				t.Errorf("%q about %q is refused", question, passage)
			}
		}
	}
}

func TestOtherLanguagesMayNot(t *testing.T) {
	for question, passage := range map[string]string{
		"Wo ist der Schlüssel?": "Im Schrank.",
		"clé tiroir":            "La clé est dans le tiroir.",
		"Where is the key?":     "La llave está en el cajón de la mesa.",
		// Italian has no list of words, and this has no accent.
		"chiave": "Ogni mattina il custode lascia la chiave nel cassetto della scrivania, dove gli impiegati possono trovarla senza " +
			"dover chiedere niente quando arrivano presto in ufficio.",
	} {
		if english.MayBe("", question, passage) {
			t.Errorf("%q about %q passes", question, passage)
		}
	}
}
