//===- Quota.c - The CPU quota of a container -----------------------------===//
//
// /proc/self/cgroup names this process's group in each hierarchy, and
// /proc/self/mountinfo says where that hierarchy's files are. The quota is the
// smallest of the group's and its visible ancestors'.
//
//===----------------------------------------------------------------------===//

#include "Quota.h"
#include "Runtime/Core/Support.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *open_in(const char *directory, const char *name) {
  char path[PATH_MAX];
  int length = snprintf(path, sizeof path, "%s/%s", directory, name);
  return length > 0 && length < PATH_MAX ? fopen(path, "re") : NULL;
}

/// Reads `count` numbers from a file's first line. Anything else, such as
/// "max", reads as zero.
static void read_numbers(const char *directory, const char *name,
                         int64_t *numbers, int count) {
  char line[64] = "";
  FILE *file = open_in(directory, name);
  if (file) {
    if (!fgets(line, sizeof line, file))
      line[0] = '\0';
    (void)fclose(file);
  }
  char *next = line;
  for (int i = 0; i < count; ++i)
    numbers[i] = strtoll(next, &next, 10);
}

/// The smaller of two quotas, where zero is none.
static int64_t tighter(int64_t a, int64_t b) {
  return a && b ? kinrt_min(a, b) : kinrt_max(a, b);
}

static int64_t read_quota(const char *directory, bool version2) {
  int64_t time[2];
  if (version2) {
    read_numbers(directory, "cpu.max", time, 2);
  } else {
    read_numbers(directory, "cpu.cfs_quota_us", &time[0], 1);
    read_numbers(directory, "cpu.cfs_period_us", &time[1], 1);
  }
  return time[0] > 0 && time[1] > 0 ? kinrt_divide_up(time[0], time[1]) : 0;
}

/// Whether a comma-separated list names the `cpu` controller.
static bool lists_cpu(char *list) {
  while (list)
    if (strcmp(strsep(&list, ","), "cpu") == 0)
      return true;
  return false;
}

/// Decodes the octal escapes of mountinfo, such as "\040" for a space.
static void unescape(char *text) {
  char *out = text;
  while (*text) {
    if (text[0] == '\\' && strspn(text + 1, "01234567") >= 3) {
      *out++ = (char)(((text[1] - '0') << 6) | ((text[2] - '0') << 3) |
                      (text[3] - '0'));
      text += 4;
    } else {
      *out++ = *text++;
    }
  }
  *out = '\0';
}

/// Returns the quota of `group` under the mount on one line of mountinfo:
///   id parent device subtree directory options... - type source options
static int64_t quota_in_mount(const char *root, char *line, const char *group,
                              bool version2) {
  char *tail = strstr(line, " - ");
  if (!tail)
    return 0;
  tail += strlen(" - ");
  const char *type = strsep(&tail, " ");
  strsep(&tail, " ");
  if (strcmp(type, version2 ? "cgroup2" : "cgroup") != 0 ||
      (!version2 && !lists_cpu(strsep(&tail, "\n"))))
    return 0;

  for (int i = 0; i < 3; ++i)
    strsep(&line, " ");
  char *subtree = strsep(&line, " ");
  char *mount = strsep(&line, " ");
  if (!mount)
    return 0;
  unescape(subtree);
  unescape(mount);

  // A container usually mounts only its own subtree of the hierarchy.
  size_t shared = strcmp(subtree, "/") == 0 ? 0 : strlen(subtree);
  if (strncmp(group, subtree, shared) != 0 ||
      (group[shared] != '/' && group[shared] != '\0'))
    return 0;
  char directory[PATH_MAX];
  int length = snprintf(directory, sizeof directory, "%s%s%s", root, mount,
                        group + shared);
  if (length < 0 || length >= PATH_MAX)
    return 0;

  char *below_mount = directory + strlen(root) + strlen(mount);
  int64_t quota = read_quota(directory, version2);
  for (char *slash; (slash = strrchr(below_mount, '/'));) {
    *slash = '\0';
    quota = tighter(quota, read_quota(directory, version2));
  }
  return quota;
}

static int64_t quota_of_group(const char *root, const char *group,
                              bool version2) {
  FILE *mounts = open_in(root, "proc/self/mountinfo");
  if (!mounts)
    return 0;
  int64_t quota = 0;
  char *line = NULL;
  size_t capacity = 0;
  while (getline(&line, &capacity, mounts) > 0)
    quota = tighter(quota, quota_in_mount(root, line, group, version2));
  free(line);
  (void)fclose(mounts);
  return quota;
}

int64_t kinrt_cpu_quota(const char *root) {
  FILE *groups = open_in(root, "proc/self/cgroup");
  if (!groups)
    return 0;
  int64_t quota = 0;
  char *line = NULL;
  size_t capacity = 0;
  // Each line is id:controllers:group. Version 2 lists no controllers.
  while (getline(&line, &capacity, groups) > 0) {
    char *rest = line;
    strsep(&rest, ":");
    char *controllers = strsep(&rest, ":");
    const char *group = strsep(&rest, "\n");
    if (!group)
      continue;
    bool version2 = *controllers == '\0';
    if (version2 || lists_cpu(controllers))
      quota = tighter(quota, quota_of_group(root, group, version2));
  }
  free(line);
  (void)fclose(groups);
  return quota;
}
