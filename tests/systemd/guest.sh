#!/usr/bin/env bash
# Runs inside the QEMU guest of scripts/check-systemd, as root, and nowhere else.
[ "$(cat /etc/hostname)" = guest ] && grep -q check.service /proc/cmdline || exit 1
unit=gesture-appliance
etc=/etc/$unit
install=/root/checkout/scripts/install
failures=0
export SYSTEMD_COLORS=0 SYSTEMD_PAGER=cat

# check DESCRIPTION CONDITION: the condition has two minutes to come true.
check() {
    local deadline=$((SECONDS + 120))
    until eval "$2" &>/tmp/output; do
        if [ $SECONDS -gt $deadline ]; then
            echo "FAIL  $1" && cat /tmp/output && journalctl -u $unit -n 15 --no-pager -o cat
            failures=$((failures + 1))
            return
        fi
        sleep 1
    done
    echo "ok    $1"
}
must() { "$@" || { echo "FAIL  $*"; journalctl -u $unit -n 30 --no-pager -o cat; exit 1; }; }
show() { systemctl show --value -p "$1" $unit; }
# shellcheck disable=SC2046
topic() { mosquitto_sub $(as lab) -C 1 -W 10 -t "appliance/lab/$1"; }
# shellcheck disable=SC2046
send() { mosquitto_pub $(as homeassistant) -t "appliance/lab/device/$1/set" -m "$2"; }
usb=$(dirname "$(grep -l 0403 /sys/bus/usb/devices/*/idVendor)")
# fetch URL [TOKEN]: prints the HTTP status
fetch() {
    python3 - "$@" <<END
import glob, ssl, sys, urllib.error, urllib.request as web
trust = ssl.create_default_context(cafile=next(iter(glob.glob("$etc/page-certificate.pem")), None))
browser = web.build_opener(web.HTTPCookieProcessor, web.HTTPSHandler(context=trust))
browser.addheaders = [("Authorization", f"Bearer {token}") for token in sys.argv[2:]]
try:
    print(browser.open(sys.argv[1], timeout=60).status)
except urllib.error.HTTPError as refusal:
    print(refusal.code)
END
}
as() { echo -h 127.0.0.1 -u "$1" -P "$(cat "$etc/${1/lab/mqtt}-password")"; }
# reaches SENDER READER TOPIC: prints yes or no. Retained, so that nothing depends on timing.
# shellcheck disable=SC2046
reaches() {
    mosquitto_pub $(as "$1") -q 1 -r -t "$3" -m probe && mosquitto_pub $(as lab) -q 1 -r -t end -m end || return
    case $(mosquitto_sub $(as "$2") -C 1 -W 60 -t "$3" -t end) in probe) echo yes ;; end) echo no ;; esac
    mosquitto_pub $(as lab) -q 1 -r -t "$3" -n
}
skeletons=appliance/lab/camera/probe/frame
check_the_acl() {
    check "Home Assistant cannot read skeletons" '[ "$(reaches lab homeassistant $skeletons)" = no ]'
    check "nor send them" '[ "$(reaches homeassistant lab $skeletons)" = no ]'
    check "it hears the room, and the room's login its devices" '[ "$(reaches lab homeassistant appliance/lab/probe)$(reaches homeassistant lab zigbee2mqtt/probe)" = yesyes ]'
}

echo "--- Install"
must $install --name lab
must apt-get install -y -qq --no-install-recommends mosquitto-clients
# The guest's pip compiles nothing, which would take long here; this compiles what is used.
/opt/$unit/current/bin/python -c 'import appliance.cli.run, appliance.daemon.loop, appliance.daemon.doctor, appliance.web.server'
pid=$(show MainPID)
check "it has told systemd that it is ready" '[ "$(show ActiveState)" = active ]'
check "it is not root" '[ "$(stat -c %U /proc/$pid)" = $unit ]'
check "it is online on the broker" '[ "$(topic status)" = online ]'
check "the broker refuses a client with no password" 'mosquitto_pub -h 127.0.0.1 -t a -m b 2>&1 | grep "not authorised"'
check_the_acl
check "the page refuses whoever has no token" '[ "$(fetch http://localhost:8470/)" = 401 ]'
check "the link from appliance page logs in" '[ "$(fetch "$(appliance page)")" = 200 ]'
check "no other account can read the token" 'setpriv --reuid nobody --regid nogroup --clear-groups cat /var/lib/$unit/page-token 2>&1 | grep denied'
check "the depth tracker runs, with no download" '/opt/$unit/current/bin/python -c "import numpy, appliance.vision.depth as d; d.DepthTracker(d.KINECT).push(numpy.full((480, 640), 3000, \"u2\"), 0)"'
check "the firmware compiles" '/opt/$unit/current/bin/python -c "import pathlib, appliance.devices.arduino.firmware as f; f.compile_sketch(pathlib.Path(\"$(mktemp -d)\"))"'
check "libusb starts in the sandbox, and finds no Kinect" 'topic health | grep -i "no kinect"'
check "udev reads both files of rules, and faults no line" 'udevadm test "$usb" >/tmp/udev 2>&1; [ "$(grep -c "$unit.*rules" /tmp/udev)" = 2 ] || { grep $unit /tmp/udev; false; }'
systemd-analyze security $unit | tail -1

echo "--- Reload, and a board plugged in later"
sed -i 's|^port = "/dev/serial.*|port = "/dev/serial/by-id/usb-QEMU*"|' $etc/config.toml
must systemctl reload $unit
echo 1 >"$usb/authorized"
check "the lamp comes on, over USB serial" 'send lamp on; topic device/lamp/state | grep -iw on'
echo 0 >"$usb/authorized"
check "the unplugged board is shown offline" 'appliance doctor | grep "FAIL  board desk"'
echo 1 >"$usb/authorized"
check "it comes back" 'appliance doctor | grep "ok    board desk"'
appliance doctor
cp $etc/config.toml /tmp/good.toml
echo 'nonsense = 1' >>$etc/config.toml
systemctl reload $unit
check "a bad config is logged" 'journalctl -u $unit | grep nonsense'
check "and the old one goes on" 'send lamp off; topic device/lamp/state | grep -iw off'
check "all in the first process" '[ "$(show MainPID)" = "$pid" ]'
systemctl restart $unit 2>/dev/null
check "a start with a bad config fails, and is not repeated" '[ "$(show ActiveState)" = failed ]'
cat /tmp/good.toml >$etc/config.toml

echo "--- Devices in the sandbox"
node=$(printf /dev/bus/usb/%03d/%03d "$(cat "$usb/busnum")" "$(cat "$usb/devnum")")
chgrp plugdev "$node" # as our udev rules do for a Kinect
mkdir /run/systemd/system/$unit.service.d
printf '[Service]\nExecStartPre=sh -c "true <>%s && ! (true <>/dev/ttyS0)"\n' "$node" >/run/systemd/system/$unit.service.d/probe.conf
systemctl daemon-reload
must systemctl restart $unit
echo "ok    it can open a USB device, and not the console's serial port"
rm -r /run/systemd/system/$unit.service.d
systemctl daemon-reload

echo "--- Hang"
pid=$(show MainPID)
sleep 40
check "a healthy daemon outlives the watchdog's 30 s" '[ "$(show MainPID)" = "$pid" ]'
kill -STOP "$pid"
check "the watchdog notices" 'journalctl -u $unit | grep "Watchdog timeout"'
check "and starts a new one" '[[ $(show MainPID) != "$pid" && $(show ActiveState) = active ]]'

echo "--- Crash"
pid=$(show MainPID)
kill -KILL "$pid"
check "a killed daemon is started again" '[[ $(show MainPID) != "$pid" && $(show ActiveState) = active ]]'
check "and drives the board" 'send lamp on; topic device/lamp/state | grep -iw on'

echo "--- Stop"
must systemctl stop $unit
check "it stops cleanly" '[[ $(show Result) = success && $(topic status) = offline ]]'
must systemctl start $unit

echo "--- Upgrade from a broker with no ACL, opening the page and adding a RealSense"
sed -i /^acl_file/d /etc/mosquitto/conf.d/$unit.conf && rm /etc/mosquitto/$unit.acl
must systemctl restart mosquitto
check "without the ACL, skeletons do reach Home Assistant" '[ "$(reaches lab homeassistant $skeletons)" = yes ]'
printf '[cameras.door]\nsource = "realsense"\n# my own remark\n' >>$etc/config.toml
echo taught >/var/lib/$unit/kept
before=$(readlink /opt/$unit/current) password=$(cat $etc/mqtt-password)
must $install --open-page
check "a new version replaced the old" '[[ ! -e $before && $(topic status) = online ]]'
check "config, password and state are kept" 'grep "my own remark" $etc/config.toml && grep $password $etc/mqtt-password && grep taught /var/lib/$unit/kept'
check_the_acl
check "the page answers over HTTPS" '[ "$(fetch https://localhost:8470/ "$(cat $etc/page-token)")$(fetch https://localhost:8470/)" = 200401 ]'
check "the RealSense library starts in the sandbox, and finds none" 'topic health | grep "no RealSense is plugged in"'
check "the password is not in the journal" '! journalctl | grep $password'

echo "--- Remove"
echo "The journal holds $(journalctl -u $unit | wc -l) lines for all this."
must $install --uninstall
check "uninstalling keeps the config only" '[[ ! -e /opt/$unit && ! -L /usr/local/bin/appliance && -e $etc/config.toml ]]'
must $install --uninstall --purge
check "purging leaves nothing" '[[ ! -e $etc && ! -e /var/lib/$unit && ! -e /etc/mosquitto/$unit.acl ]] && ! id $unit'

[ $failures = 0 ] && echo "The guest's checks passed."
