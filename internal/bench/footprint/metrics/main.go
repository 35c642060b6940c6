// This program imports only metrics, to be measured. It scores a prediction against a reference.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/spanqa/spanqa/metrics"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: metrics PREDICTION REFERENCE")
	}
	fmt.Println(metrics.F1(os.Args[1], os.Args[2]), metrics.BLEU(os.Args[1], os.Args[2]))
}
