/* A stand-in for Kinect10.dll with the ABI of the SDK 1.8's headers, for Linux and Windows.
 *
 * KINECT_SENSORS    how many are plugged in (1)
 * KINECT_FAIL       "Function:code" makes that function return that hexadecimal code
 * KINECT_UNPLUG_AT  the frame after which the sensor is gone
 * KINECT_NOBODY     1 for an empty room, whose floor has not been found
 * KINECT_DEPTH      every pixel's millimetres (4095, too far); 0 is too near, 8191 unknown
 * KINECT_FROZEN     1 for the same depth image again and again
 */
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef _WIN32
#define CALL __stdcall
#define EXPORT __declspec(dllexport)
/* Python has a C runtime of its own, so ours does not see its changes to the environment. */
__declspec(dllimport) uint32_t CALL GetEnvironmentVariableA(const char *, char *, uint32_t);
static char variable[64];
#define getenv(name) (GetEnvironmentVariableA(name, variable, sizeof variable) ? variable : NULL)
#else
#define CALL
#define EXPORT
#endif

enum { S_OK, S_FALSE };
#define E_INVALID_ARGUMENT 0x80070057
#define E_NO_FRAME 0x83010001
#define E_NOT_CONNECTED 0x83010014
#define E_NOT_READY 0x83010015
#define E_BAD_INDEX 0x83010585

typedef int32_t Result;
typedef struct { float x, y, z, w; } Vector4;

typedef struct {
    int32_t tracking;
    uint32_t id, enrolment, user;
    Vector4 position, joints[20];
    int32_t states[20];
    uint32_t clipped;
} Skeleton;

typedef struct {
    int64_t milliseconds;
    uint32_t number, flags;
    Vector4 floor, gravity;
    Skeleton skeletons[6];
} Frame;

_Static_assert(sizeof(Skeleton) == 436 && sizeof(Frame) == 2664, "the documented sizes");

typedef struct { int32_t pitch, size; void *bits; } LockedRect;
typedef struct { void **table; uint16_t pixels[240 * 320]; } Texture;

typedef struct {
    int64_t milliseconds;
    uint32_t number;
    int32_t type, resolution;
    Texture *texture;
    uint32_t flags;
    int32_t view[3];
} ImageFrame;

typedef struct {
    void **table;
    int index, initialised, tracking, seated, calls, number;
} Sensor;

EXPORT int references, running; /* for tests to see that all was given back */

static long setting(const char *name, long otherwise) {
    const char *value = getenv(name);
    return value ? atol(value) : otherwise;
}

static Result failure(const char *function) {
    const char *fail = getenv("KINECT_FAIL");
    size_t length = strlen(function);
    if (!fail || strncmp(fail, function, length) || fail[length] != ':') return S_OK;
    return (Result)strtoul(fail + length + 1, NULL, 16);
}

static uint32_t CALL release(Sensor *sensor) {
    free(sensor);
    return --references;
}

static Result CALL initialize(Sensor *sensor, uint32_t flags) {
    if (flags != 0x9) return E_INVALID_ARGUMENT; /* depth and skeletons; above all no colour */
    if (failure("Initialize")) return failure("Initialize");
    sensor->initialised = 1;
    running++;
    return S_OK;
}

static void CALL shut_down(Sensor *sensor) { running -= sensor->initialised; }

static Result CALL enable_tracking(Sensor *sensor, void *event, uint32_t flags) {
    if (!sensor->initialised) return E_NOT_READY;
    if (event || flags & ~0x4u) return E_INVALID_ARGUMENT;
    sensor->tracking = 1;
    sensor->seated = flags & 0x4;
    return failure("TrackingEnable");
}

static Result CALL status(Sensor *sensor) {
    if (sensor->number >= setting("KINECT_UNPLUG_AT", INT32_MAX)) return E_NOT_CONNECTED;
    return failure("Status");
}

/* Both kinds of time-out come between frames, and every tenth frame is missed. */
static Result CALL next_frame(Sensor *sensor, uint32_t wait, Frame *frame) {
    if (!sensor->tracking || !wait) return E_NOT_READY;
    if (failure("GetNextFrame")) return failure("GetNextFrame");
    memset(frame, 0xFF, sizeof *frame);
    usleep(11000);
    if (status(sensor) || ++sensor->calls % 3 == 1) return E_NO_FRAME;
    if (sensor->calls % 3 == 2) return S_FALSE;

    memset(frame, 0, sizeof *frame);
    sensor->number += sensor->number % 10 == 9 ? 2 : 1;
    frame->number = sensor->number;
    frame->milliseconds = 5000000000LL + 33 * sensor->number;
    if (setting("KINECT_NOBODY", 0)) return S_OK;
    frame->floor = (Vector4){0, 1, 0, 1.5f};
    frame->skeletons[0] = (Skeleton){.tracking = 1, .id = 99}; /* a position only */
    for (int person = 0; person < 2; person++) {
        Skeleton *skeleton = &frame->skeletons[2 + 3 * person];
        skeleton->tracking = 2;
        skeleton->id = 10 * sensor->index + 1 + person;
        for (int joint = 0; joint < 20; joint++) {
            skeleton->joints[joint] = (Vector4){person, joint / 16.0f, 2.5f, 1};
            skeleton->states[joint] = sensor->seated && (joint < 2 || joint > 11) ? 0 : 2;
        }
        skeleton->states[7] = 1;
    }
    return S_OK;
}

static Result CALL lock(Texture *texture, uint32_t level, LockedRect *locked, void *part, uint32_t flags) {
    if (level || part || flags) return E_INVALID_ARGUMENT;
    *locked = (LockedRect){640, sizeof texture->pixels, texture->pixels};
    references++;
    return S_OK;
}

static Result CALL unlock(Texture *texture, uint32_t level) { return --references < 0; }

static void *texture_table[8] = {[5] = lock, [7] = unlock};
static Texture depth = {texture_table};

static Result CALL open_stream(Sensor *sensor, int type, int resolution, uint32_t flags, uint32_t buffers,
                               void *event, void **stream) {
    if (!sensor->initialised) return E_NOT_READY;
    if (type || resolution != 1 || flags != 0x40000 || buffers > 4 || event) return E_INVALID_ARGUMENT;
    *stream = &depth;
    return S_OK;
}

/* An image comes with two skeleton frames of three. */
static Result CALL next_image(Sensor *sensor, void *stream, uint32_t wait, ImageFrame *frame) {
    if (stream != &depth) return E_INVALID_ARGUMENT;
    if (sensor->number % 3 == 0) return E_NO_FRAME;
    uint16_t everywhere = setting("KINECT_DEPTH", 4095) << 3;
    for (int pixel = 0; pixel < 240 * 320; pixel++) depth.pixels[pixel] = everywhere;
    if (!setting("KINECT_FROZEN", 0)) depth.pixels[0] = (1000 + sensor->number % 1000) << 3;
    *frame = (ImageFrame){.texture = &depth};
    references++;
    return S_OK;
}

static Result CALL release_image(Sensor *sensor, void *stream, ImageFrame *frame) {
    references -= frame->texture == &depth;
    return S_OK;
}

static const wchar_t *CALL connection_id(Sensor *sensor) {
    return sensor->index ? L"USB\\VID_045E&PID_02C2\\5&b&0&2" : L"USB\\VID_045E&PID_02C2\\5&a&0&1";
}

static void *table[34] = {
    [2] = release, [3] = initialize, [4] = shut_down,
    [6] = open_stream, [9] = next_image, [10] = release_image, [16] = enable_tracking,
    [19] = next_frame, [23] = connection_id, [26] = status,
};

EXPORT Result CALL NuiGetSensorCount(int *count) {
    *count = setting("KINECT_SENSORS", 1);
    return failure("GetSensorCount");
}

EXPORT Result CALL NuiCreateSensorByIndex(int index, Sensor **sensor) {
    if (index < 0 || index >= setting("KINECT_SENSORS", 1)) return E_BAD_INDEX;
    if (failure("CreateSensorByIndex")) return failure("CreateSensorByIndex");
    *sensor = malloc(sizeof **sensor);
    **sensor = (Sensor){.table = table, .index = index};
    references++;
    return S_OK;
}
