package tempfile_test

import (
	"fmt"
	"log"
	"os"

	"github.com/spanqa/spanqa/internal/tempfile"
)

func Example() {
	file, err := tempfile.New("")
	if err != nil {
		log.Fatal(err)
	}
	file.Close()
	_, err = os.Stat(file.Name())
	fmt.Println(os.IsNotExist(err))
	// Output: true
}
