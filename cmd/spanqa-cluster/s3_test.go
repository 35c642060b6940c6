//go:build !nos3

package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
)

func TestABucketIsAStore(t *testing.T) {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_PROFILE": "", "AWS_MAX_ATTEMPTS": "1",
	} {
		t.Setenv(name, value)
	}
	var mu sync.Mutex
	objects := map[string][]byte{}
	s3 := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		switch object, found := objects[r.URL.Path]; {
		case !strings.HasPrefix(r.URL.Path, "/bucket/team/"):
			t.Errorf("%s %s is outside the store", r.Method, r.URL.Path)
		case r.Method == http.MethodPut:
			objects[r.URL.Path] = body
		case !found:
			http.Error(w, "<Error><Code>NoSuchKey</Code></Error>", http.StatusNotFound)
		case r.Method == http.MethodDelete:
			delete(objects, r.URL.Path)
		default:
			w.Header().Set("Content-Length", strconv.Itoa(len(object)))
			_, _ = w.Write(object)
		}
	}))
	defer s3.Close()
	address := "s3://bucket/team?region=test&use_path_style=true&endpoint=" + s3.URL
	checkStore(t, address, func() int { return len(objects) })

	s3.Close()
	if _, err := openStore(t.Context(), address); err == nil || !strings.Contains(err.Error(), "cannot use the store s3://bucket/team:") {
		t.Errorf("without its server: %v", err)
	}
}
