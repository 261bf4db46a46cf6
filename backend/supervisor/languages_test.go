//go:build unix

package supervisor_test

import (
	"strings"
	"testing"

	"loopagent/backend/record/event"
)

func TestALanguageServerAdvisesTheModelOnlyInATrustedFolder(t *testing.T) {
	for _, trusted := range []bool{true, false} {
		w := newWorld(t, map[string]string{
			"tsconfig.json": "{}", "price.ts": "export const price = () => 1;\n", "cart.ts": "import { price } from './price';\nprice();\n",
		}, call("code_navigate", `{"action": "references", "filePath": "price.ts", "symbol": "price"}`), edit("price.ts", "()", "(tax: number)"))
		must(t, w.Trust(w.ws, trusted))
		wantStatus(t, w.run(), event.Done) // its errors decide no verdict
		for _, told := range []string{w.news(1), w.news(2)} {
			if strings.Contains(told, "cart.ts:2") != trusted {
				t.Errorf("with trusted %v, the model was told: %s", trusted, told)
			}
		}
	}
}
