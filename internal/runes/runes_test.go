package runes_test

import (
	"fmt"

	"github.com/spanqa/spanqa/internal/runes"
)

func ExampleScript() {
	for _, r := range []rune{runes.First("Київ"), runes.Last("in ไทย"), '7', '\U000E0FFF'} {
		name, _ := runes.Script(r)
		fmt.Println(name)
	}
	// Output:
	// Cyrillic
	// Thai
	// Common
	// Common
}
