package english_test

import (
	"fmt"

	"github.com/spanqa/spanqa/internal/english"
)

func Example() {
	fmt.Println(english.Is("", "Where is the key?", "In a drawer."), english.Is("", "Var är nyckeln?", "Nyckeln ligger i lådan."))
	// Output: true false
}
