package desktop

// #include <stdlib.h>
import "C"

import (
	"os"
	"unsafe"
)

// tuneWebKit sets WebKit's variables, unless the person has. It writes to C's environment alone, which WebKit reads;
// Go has a copy of its own, so the person's shells and the agent's commands never see them.
func tuneWebKit() {
	variables := []string{"JSC_forceMiniVMMode"} // collect garbage sooner; the compiler stays on
	if _, err := os.Stat("/sys/module/nvidia"); err == nil {
		variables = append(variables, "WEBKIT_DISABLE_DMABUF_RENDERER") // or the window stays blank
	}
	for _, variable := range variables {
		name, value := C.CString(variable), C.CString("1")
		C.setenv(name, value, 0)
		C.free(unsafe.Pointer(name))
		C.free(unsafe.Pointer(value))
	}
}
