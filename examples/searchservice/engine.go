package main

import (
	"slices"
	"strings"
)

// This file stands in for your engine: Elasticsearch, Solr, Postgres, a vector store.

type article struct{ slug, shop, title, body string }

var articles = []article{
	{"returns-eu", "eu", "Returns", "You can return an order within 30 days of delivery. Refunds go back to the card that you paid with."},
	{"returns-us", "us", "Returns", "You can return an order within 14 days of delivery."},
	{"delivery", "eu", "Delivery", "Standard delivery is free & takes a week. Express delivery costs €9 and arrives the next working day."},
	{"warranty", "eu", "Warranty", "Every lamp has a warranty of five years. It does not cover bulbs."},
}

// searchArticles returns a shop's articles, those with most of the query's words first.
func searchArticles(query, shop string, n int) []article {
	matches := func(a article) (count int) {
		for word := range strings.FieldsSeq(strings.ToLower(query)) {
			count += min(strings.Count(strings.ToLower(a.body), strings.Trim(word, "?")), 1)
		}
		return count
	}
	found := slices.DeleteFunc(slices.Clone(articles), func(a article) bool { return a.shop != shop || matches(a) == 0 })
	slices.SortStableFunc(found, func(a, b article) int { return matches(b) - matches(a) })
	return found[:min(len(found), n)]
}
