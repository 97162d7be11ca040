//===- Platforms.c - Loads OpenCL and its implementations -----------------===//
//
// The ICD loader finds the system's implementations, or those that
// OCL_ICD_VENDORS names. Unless that is set, the one that tools/dev installs
// for the user comes after them. The loader reads only one folder, so that one
// is asked for its platforms directly. So is the runtime that pip installs from
// Intel's wheels, whose folder Kin's Python package puts in KIN_INTEL_OPENCL.
//
//===----------------------------------------------------------------------===//

#include "Platforms.h"

#include <dlfcn.h>
#include <glob.h>
#include <gnu/lib-names.h>
#include <limits.h>
#include <pthread.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOADER "libOpenCL.so.1"
#define SYSTEM_VENDORS "/etc/OpenCL/vendors"
#define USER_VENDORS ".cache/kin-dev/opencl"

kinrt_cl_functions kinrt_cl;

typedef int32_t (*list_function)(uint32_t, cl_handle *, uint32_t *);

typedef struct search {
  kinrt_cl_platforms *platforms;
  /// Why the last implementation that failed to load did so, or empty.
  char problem[512];
  /// An implementation whose LLVM would mix with the program's, or empty.
  char clash[256];
} search;

static const char *get_variable(const char *name) {
  const char *value = secure_getenv(name);
  return value && *value ? value : NULL;
}

/// Whether there are Intel's wheels, in which `path` is then the file `name`.
static bool find_in_wheels(const char *name, char path[static PATH_MAX]) {
  const char *folder = get_variable("KIN_INTEL_OPENCL");
  return folder && snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

static bool load_functions(kin_error *error) {
  char path[PATH_MAX];
  void *loader = dlopen(LOADER, RTLD_NOW | RTLD_LOCAL);
  if (!loader && find_in_wheels(LOADER, path))
    loader = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!loader)
    return kin_driver_fail(
        error, KIN_ERROR_DEVICE,
        "cannot load OpenCL's ICD loader (%s); install it, as Debian's "
        "ocl-icd-libopencl1 does, and " KINRT_CL_REMEDY,
        dlerror());

#define SYMBOL(result, name, ...) {#name, offsetof(kinrt_cl_functions, name)},
  static const kinrt_symbol symbols[] = {KINRT_CL_FUNCTIONS(SYMBOL){0}};
#undef SYMBOL
  const char *missing = kinrt_bind_symbols(loader, symbols, &kinrt_cl);
  if (!missing)
    return true;
  dlclose(loader);
  return kin_driver_fail(error, KIN_ERROR_DEVICE,
                         "OpenCL's ICD loader, " LOADER
                         ", lacks %s; install one for OpenCL 2.1 or later",
                         missing);
}

/// What every shared object in the process gets for `name`, or null.
static void *find_global(const char *name) {
  return dlsym(dlopen(NULL, RTLD_LAZY), name);
}

static bool has_replaced_malloc(void) {
  // A program that takes the address of `malloc` itself may have its own.
  const char *name = "malloc_usable_size";
  return find_global(name) != dlsym(dlopen(LIBC_SO, RTLD_LAZY), name);
}

/// An implementation may bring an LLVM of its own. If the program shows another
/// to every library, it must prefer its own symbols, with RTLD_DEEPBIND. But it
/// would then also prefer libc's `free` to jemalloc's, or a sanitizer's. The
/// loader later finds it loaded.
static void *open_implementation(search *search, const char *path) {
  const char *name = "LLVMContextCreate";
  void *llvm = find_global(name);
  bool is_deep = llvm && !has_replaced_malloc();
  void *handle =
      dlopen(path, RTLD_NOW | RTLD_LOCAL | (is_deep ? RTLD_DEEPBIND : 0));
  if (!handle) {
    (void)snprintf(search->problem, sizeof search->problem, " (%s)", dlerror());
    return NULL;
  }
  void *own = dlsym(handle, name);
  if (llvm && !is_deep && own && own != llvm)
    (void)snprintf(search->clash, sizeof search->clash, "%s", path);
  return handle;
}

/// Opens the shared object that the first line of an .icd file names.
static void *open_icd(search *search, const char *icd) {
  FILE *file = fopen(icd, "re");
  if (!file)
    return NULL;
  char path[PATH_MAX] = "";
  if (fgets(path, sizeof path, file))
    path[strcspn(path, "\r\n")] = '\0';
  (void)fclose(file);
  return *path ? open_implementation(search, path) : NULL;
}

static void add_platforms(kinrt_cl_platforms *platforms, list_function list) {
  cl_handle found[KINRT_CL_MAX_PLATFORMS];
  uint32_t count = 0;
  if (!list || list(KINRT_CL_MAX_PLATFORMS, found, &count) != CL_SUCCESS)
    return;
  for (uint32_t i = 0; i < count && i < KINRT_CL_MAX_PLATFORMS; ++i) {
    bool known = false;
    for (uint32_t j = 0; j < platforms->count; ++j)
      known |= platforms->handles[j] == found[i];
    if (!known && platforms->count < KINRT_CL_MAX_PLATFORMS)
      platforms->handles[platforms->count++] = found[i];
  }
}

static list_function get_list_function(void *handle) {
  void *(*find)(const char *) = dlsym(handle, "clGetExtensionFunctionAddress");
  return find ? (list_function)find("clIcdGetPlatformIDsKHR") : NULL;
}

static void add_implementation(search *search, void *handle) {
  if (handle && !*search->clash)
    add_platforms(search->platforms, get_list_function(handle));
}

/// Opens each implementation of a folder, and adds its platforms if `direct`.
/// Returns whether the folder names any.
static bool open_folder(search *search, const char *folder, bool direct) {
  char pattern[PATH_MAX];
  (void)snprintf(pattern, sizeof pattern, "%s/*.icd", folder);
  glob_t icds = {0};
  bool found = glob(pattern, 0, NULL, &icds) == 0;
  for (size_t i = 0; found && i < icds.gl_pathc; ++i) {
    void *handle = open_icd(search, icds.gl_pathv[i]);
    if (direct)
      add_implementation(search, handle);
  }
  globfree(&icds);
  return found;
}

/// Opens what the loader is about to. Its variable may name a folder, an .icd
/// file or a shared object.
static void open_for_loader(search *search, const char *vendors) {
  const char *folder = get_variable("OPENCL_VENDOR_PATH");
  folder = folder ? folder : SYSTEM_VENDORS;
  const char *extension = vendors ? strrchr(vendors, '.') : NULL;
  if (extension && strcmp(extension, ".icd") == 0) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", folder, vendors);
    if (strchr(vendors, '/') || !open_icd(search, path))
      open_icd(search, vendors);
  } else if (!open_folder(search, vendors ? vendors : folder, false) &&
             vendors && strstr(vendors, ".so")) {
    open_implementation(search, vendors);
  }
}

static bool open_in_home(search *search, const char *home) {
  char folder[PATH_MAX];
  (void)snprintf(folder, sizeof folder, "%s/" USER_VENDORS, home);
  return open_folder(search, folder, true);
}

static void open_for_user(search *search) {
  const char *home = get_variable("HOME");
  if (home && open_in_home(search, home))
    return;
  struct passwd entry;
  struct passwd *user = NULL;
  char strings[4096];
  if (getpwuid_r(geteuid(), &entry, strings, sizeof strings, &user) == 0 &&
      user)
    open_in_home(search, user->pw_dir);
}

bool kinrt_cl_load(kinrt_cl_platforms *platforms, kin_error *error) {
  search search = {.platforms = platforms};
  const char *vendors = get_variable("OCL_ICD_VENDORS");
  // It comes first, since the wheels' loader cannot find its own libraries.
  char path[PATH_MAX];
  void *from_wheels = !vendors && find_in_wheels("libintelocl.so", path)
                          ? open_implementation(&search, path)
                          : NULL;
  if (!load_functions(error))
    return false;
  platforms->count = 0;
  open_for_loader(&search, vendors);
  if (!*search.clash)
    add_platforms(platforms, kinrt_cl.clGetPlatformIDs);
  if (!vendors)
    open_for_user(&search);
  add_implementation(&search, from_wheels);
  if (*search.clash)
    return kin_driver_fail(
        error, KIN_ERROR_DEVICE,
        "%s and this program each have an LLVM, which cannot be kept apart "
        "while malloc is replaced; "
        "use libc's malloc, or name another implementation in OCL_ICD_VENDORS",
        search.clash);
  return platforms->count > 0 ||
         kin_driver_fail(error, KIN_ERROR_DEVICE,
                         "found no OpenCL platform in %s%s%s; " KINRT_CL_REMEDY,
                         vendors ? "OCL_ICD_VENDORS=" : SYSTEM_VENDORS,
                         vendors ? vendors : " or ~/" USER_VENDORS,
                         search.problem);
}

/// Whether the first `length` characters of `folder`, and then `name`, are the
/// path of a program.
static bool has_program(const char *folder, size_t length, const char *name) {
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%.*s/%s", (int)length, folder, name);
  return access(path, X_OK) == 0;
}

static bool is_on_path(const char *name) {
  for (const char *rest = get_variable("PATH"); rest && *rest;) {
    size_t length = strcspn(rest, ":");
    if (length > 0 && has_program(rest, length, name))
      return true;
    rest += length + (rest[length] == ':');
  }
  return false;
}

/// PoCL looks on PATH, and in its own bin.
static bool has_linker(cl_handle pocl) {
  if (is_on_path("ld"))
    return true;
  // A platform starts with the address of a table in its shared object.
  Dl_info object;
  if (!dladdr(*(void **)pocl, &object))
    return false;
  const char *slash = strrchr(object.dli_fname, '/');
  return slash &&
         has_program(object.dli_fname, slash - object.dli_fname, "../bin/ld");
}

static bool is_pocl(cl_handle platform) {
  char name[64] = "";
  kinrt_cl.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name,
                             NULL);
  return strcmp(name, "Portable Computing Language") == 0;
}

int64_t kinrt_cl_max_private_bytes(cl_handle platform) {
  pthread_attr_t defaults;
  if (!is_pocl(platform) || pthread_attr_init(&defaults) != 0)
    return INT64_MAX;
  // PoCL keeps them on the stack of one thread, which has the default size.
  size_t stack = 0;
  pthread_attr_getstacksize(&defaults, &stack);
  pthread_attr_destroy(&defaults);
  // The rest is for its own frames, and for values that cross a barrier.
  return (int64_t)(stack - (stack / 16));
}

bool kinrt_cl_prepare_to_build(cl_handle platform, kin_error *error) {
  if (!is_pocl(platform))
    return true;
  // PoCL 7.1's default way to run a group gives wrong results for some kernels
  // with barriers: for one, it may repeat a load after the barrier. Its other
  // way has no build option.
  setenv("POCL_WORK_GROUP_METHOD", "cbs", /*replace=*/0);
  return has_linker(platform) ||
         kin_driver_fail(
             error, KIN_ERROR_DEVICE,
             "PoCL needs the linker 'ld' on PATH, and skips kernels without "
             "it; install binutils, or add its folder to PATH");
}

kinrt_cl_name kinrt_cl_status_name(int32_t status) {
  switch (status) {
#define NAME(name, value)                                                      \
  case name:                                                                   \
    return (kinrt_cl_name){#name};
    KINRT_CL_ERRORS(NAME)
#undef NAME
  default:
    break;
  }
  kinrt_cl_name name;
  (void)snprintf(name.text, sizeof name.text, "OpenCL error %d", status);
  return name;
}

bool kinrt_cl_check(int32_t status, const char *function, kin_error *error) {
  return status == CL_SUCCESS ||
         kin_driver_fail(error, KIN_ERROR_DEVICE, "%s failed with %s", function,
                         kinrt_cl_status_name(status).text);
}
