package desktop

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>

static unsigned webKitMinorVersion(void) {
	unsigned (*version)(void) = dlsym(dlopen(NULL, RTLD_LAZY), "webkit_get_minor_version");
	return version ? version() : 0;
}

// EGL reads its list of drivers once, at the first call. This process gets an empty list; its children get the real one.
static void startEGLWithNoDriver(void) {
	const char *list = "__EGL_VENDOR_LIBRARY_FILENAMES";
	void *egl = getenv(list) ? NULL : dlopen("libEGL.so.1", RTLD_LAZY);
	const char *(*query)(void *, int) = egl ? dlsym(egl, "eglQueryString") : NULL;
	if (query) {
		setenv(list, "", 1);
		query(NULL, 0x3055); // EGL_EXTENSIONS
		unsetenv(list);
	}
}
*/
import "C"

import (
	"os"
	"unsafe"
)

var webKitVariables = map[string]string{
	// The page is drawn without the GPU, so this renderer only costs memory. On NVIDIA it leaves the window blank.
	"WEBKIT_DISABLE_DMABUF_RENDERER": "1",
	// Compile only what is truly hot, such as the terminal's parser.
	"JSC_useFTLJIT":                           "0",
	"JSC_thresholdForJITAfterWarmUp":          "5000",
	"JSC_thresholdForJITSoon":                 "1000",
	"JSC_thresholdForOptimizeAfterWarmUp":     "20000",
	"JSC_thresholdForOptimizeAfterLongWarmUp": "20000",
	"JSC_thresholdForOptimizeSoon":            "20000",
}

// tuneWebKit sets WebKit up for a small page that is drawn in software.
func tuneWebKit() {
	for name, value := range webKitVariables {
		setForWebKit(name, value)
	}
	if probesSoftwareGL() {
		setForWebKit("GDK_GL", "disable")
		C.startEGLWithNoDriver()
	}
}

// probesSoftwareGL says that this process would load Mesa's software renderer, and LLVM with it, only to learn that
// there is no GPU. WebKit 2.50 on X11 is known to do without; its web process still needs the driver.
func probesSoftwareGL() bool {
	_, err := os.Stat("/dev/dri")
	return os.IsNotExist(err) && os.Getenv("WAYLAND_DISPLAY") == "" && os.Getenv("GDK_GL") == "" && C.webKitMinorVersion() == 50
}

// setForWebKit sets a variable, unless the person has. It writes to C's environment alone, which WebKit reads; Go has
// a copy of its own, so the person's shells and the agent's commands never see it.
func setForWebKit(name, value string) {
	cName, cValue := C.CString(name), C.CString(value)
	defer C.free(unsafe.Pointer(cName))
	defer C.free(unsafe.Pointer(cValue))
	C.setenv(cName, cValue, 0)
}
