// Package conform holds the tests of the server and of its dashboard to the OpenAPI document.
package conform

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/vanzik/vanzik/server/api"
)

var (
	loading sync.Mutex
	loaded  *openapi3.T
)

// document returns the OpenAPI document, made to refuse fields that it does not list.
func document(t testing.TB) *openapi3.T {
	loading.Lock()
	defer loading.Unlock()
	if loaded == nil {
		file := "openapi.yaml" // Tests run in the server's folder, or in one below it.
		if _, err := os.Stat(file); err != nil {
			file = "../" + file
		}
		doc, err := openapi3.NewLoader().LoadFromFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for name, schema := range doc.Components.Schemas {
			if len(schema.Value.Properties) > 0 && name != "OfflineRecord" {
				schema.Value.AdditionalProperties.Has = new(false)
			}
		}
		if err := doc.Validate(context.Background()); err != nil {
			t.Fatal(err)
		}
		loaded = doc
	}
	return loaded
}

// Check checks a reply, and the request too if the server took it.
func Check(t testing.TB, r *http.Request, w *httptest.ResponseRecorder) error {
	if r.Pattern == "" || r.Pattern == "/v1/" { // No route matched.
		return nil
	}
	doc := document(t)
	_, path, _ := strings.Cut(r.Pattern, " ")
	path = strings.TrimPrefix(strings.TrimPrefix(path, "/v1"), "/t/{tenant}")
	item := doc.Paths.Value(path)
	if item == nil || item.GetOperation(r.Method) == nil {
		return fmt.Errorf("it has no %s", r.Pattern)
	}
	in := &openapi3filter.RequestValidationInput{
		Request: r, PathParams: map[string]string{"id": r.PathValue("id"), "name": r.PathValue("name")},
		Route:   &routers.Route{Spec: doc, Path: path, PathItem: item, Method: r.Method, Operation: item.GetOperation(r.Method)},
		Options: &openapi3filter.Options{IncludeResponseStatus: true, SkipSettingDefaults: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc},
	}
	if body := in.Route.Operation.RequestBody; body != nil && !body.Value.Required {
		in.Options.ExcludeRequestBody = r.ContentLength == 0
	}
	if w.Code == http.StatusOK {
		if err := openapi3filter.ValidateRequest(r.Context(), in); err != nil {
			return err
		}
	}
	return openapi3filter.ValidateResponse(r.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: in, Status: w.Code, Header: w.Header(), Body: io.NopCloser(strings.NewReader(w.Body.String())), Options: in.Options,
	})
}

// Operations maps lines such as "GET /v1/audit" to the role that the document
// gives them: those of the dashboard, or else those of the server itself.
func Operations(t testing.TB, dashboard bool) map[string]api.Role {
	if dashboard {
		return Tagged(t, "dashboard")
	}
	return Tagged(t, "")
}

// Tagged is [Operations] for any tag. The empty one stands for none.
func Tagged(t testing.TB, tag string) map[string]api.Role {
	doc := document(t)
	roles := map[string]api.Role{}
	for path, item := range doc.Paths.Map() {
		if item.Servers == nil || item.Servers[0].URL == "/v1" {
			path = "/v1" + path
		}
		for method, operation := range item.Operations() {
			if role, _ := operation.Extensions["x-role"].(string); strings.Join(operation.Tags, ",") == tag {
				roles[method+" "+path] = api.Role(role)
			}
		}
	}
	return roles
}
