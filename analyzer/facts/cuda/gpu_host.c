#include "facts/cuda/gpu_host.h"

#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "formats/driver_binary.h"
#include "knowledge/image.h"
#include "os/disk.h"
#include "os/subprocess.h"

#define MODULE_FOLDER "/proc/driver/nvidia"
#define PCI_FOLDER "/sys/bus/pci/devices"
#define NVIDIA_PCI_VENDOR "0x10de"
#define DISPLAY_PCI_CLASS "0x03"

enum {
    NVIDIA_SMI_TIMEOUT_MS = 4000
};

/* Where distributions, NVIDIA's installer, WSL, Kubernetes, Apptainer and NixOS put the driver. */
static const char *const driver_folders[] = {
    (WSL_FOLDER "/lib"),
    "/usr/lib/x86_64-linux-gnu",
    "/usr/lib/aarch64-linux-gnu",
    "/usr/lib/aarch64-linux-gnu/nvidia",
    "/usr/lib/aarch64-linux-gnu/tegra",
    "/usr/lib64",
    "/usr/lib",
    "/usr/lib64/nvidia",
    "/usr/lib64-nvidia",
    "/usr/local/nvidia/lib64",
    "/.singularity.d/libs",
    "/run/opengl-driver/lib",
};

/* "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.65.06  Release Build ..." */
static const char *kernel_module_version(void)
{
    string_list lines = text_lines(disk_read(MODULE_FOLDER "/version", NULL));
    string_list words = text_words(list_first(&lines), " \t");
    list_each (word, &words)
        if (driver_version_in(word))
            return driver_version_in(word);
    return NULL;
}

static void add_device_nodes(struct gpu_host *host)
{
    string_list names = disk_list("/dev");
    list_each (name, &names) {
        if (!text_matches_any(name, "nvidia[0-9]* nvidiactl nvidia-uvm dxg nvhost-gpu"))
            continue;
        const char *path = path_join("/dev", name);
        list_push(&host->device_nodes, path);
        if (access(path, R_OK | W_OK) != 0)
            list_push(&host->denied_nodes, path);
    }
}

static int count_pci_gpus(void)
{
    int count = 0;
    string_list devices = disk_list(PCI_FOLDER);
    list_each (device, &devices)
        count += text_starts_with(disk_read(text_format(PCI_FOLDER "/%s/vendor", device), NULL),
                                  NVIDIA_PCI_VENDOR) &&
                 text_starts_with(disk_read(text_format(PCI_FOLDER "/%s/class", device), NULL),
                                  DISPLAY_PCI_CLASS);
    return count;
}

static bool is_container(void)
{
    return disk_exists("/.dockerenv") || disk_exists("/run/.containerenv") ||
           disk_exists("/.singularity.d") || disk_exists("/var/run/secrets/kubernetes.io");
}

struct gpu_host *gpu_host_read(const char *kernel)
{
    struct gpu_host *host = NEW(struct gpu_host);
    host->kernel_version = kernel_module_version();
    add_device_nodes(host);
    host->wsl = disk_exists("/dev/dxg") || (kernel && strcasestr(kernel, "microsoft"));
    host->container = is_container();
    if (!host->kernel_version)
        host->pci_gpus = count_pci_gpus();
    array_each (folder, driver_folders)
        strings_push_unique(&host->installed_copies,
                            disk_real_path(path_join(*folder, "libcuda.so.1")));
    return host;
}

static void add_gpu(gpu_list *gpus, const char *name, unsigned sm)
{
    struct gpu *gpu = NEW(struct gpu);
    *gpu = (struct gpu){.name = text_trim(name), .arch = sm ? text_format("sm_%u", sm) : NULL};
    list_push(gpus, gpu);
}

static gpu_list ask_nvidia_smi(void)
{
    const char *const command[] = {"nvidia-smi", "--query-gpu=compute_cap,name",
                                   "--format=csv,noheader", NULL};
    int status = -1;
    string_list lines = text_lines(subprocess_output(command, NVIDIA_SMI_TIMEOUT_MS, &status));
    gpu_list gpus = {0};
    list_each (line, &lines)
        if (status == 0 && text_contains(line, ","))
            add_gpu(&gpus, text_after(line, ","), gpu_arch_parse(text_before(line, ",")));
    return gpus;
}

gpu_list gpu_host_list_gpus(void)
{
    gpu_list gpus = ask_nvidia_smi();
    string_list addresses = gpus.count ? (string_list){0} : disk_list(MODULE_FOLDER "/gpus");
    list_each (address, &addresses) {
        const char *path = text_format(MODULE_FOLDER "/gpus/%s/information", address);
        const char *model = text_before(text_after(disk_read(path, NULL), "Model:"), "\n");
        if (model)
            add_gpu(&gpus, model, 0);
    }
    return gpus;
}
