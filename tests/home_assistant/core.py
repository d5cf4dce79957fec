"""Real Home Assistant, under its own Python: answers a JSON request a line, on standard input."""

import asyncio
import json
import logging
import sys
from pathlib import Path

from homeassistant import bootstrap, config_entries, loader
from homeassistant.auth import auth_manager_from_config
from homeassistant.components import device_automation
from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant
from homeassistant.helpers import device_registry, entity_registry
from homeassistant.setup import async_setup_component


class Complaints(logging.Handler):
    def __init__(self):
        super().__init__(logging.WARNING)
        self.lines = []

    def emit(self, record):
        if "mqtt" in record.name or "template" in record.name:
            self.lines.append(record.getMessage())


class Home:
    def __init__(self, folder):
        self.hass = HomeAssistant(folder)
        self._complaints = Complaints()
        logging.basicConfig(handlers=[self._complaints, logging.StreamHandler()])

    async def start(self, port):
        hass = self.hass
        hass.config.skip_pip = True
        loader.async_setup(hass)
        hass.config_entries = config_entries.ConfigEntries(hass, {})
        await bootstrap.async_load_base_functionality(hass)
        hass.auth = await auth_manager_from_config(hass, [], [])
        config = {"http": {"server_host": "127.0.0.1"}}
        for part in "homeassistant", "http", "mqtt", "automation":
            assert await async_setup_component(hass, part, config), part
        if not hass.config_entries.async_entries("mqtt"):
            entry = ConfigEntry(
                domain="mqtt",
                title="broker",
                data={"broker": "127.0.0.1", "port": port, "protocol": "5"},
                options={},
                source="user",
                version=2,
                minor_version=1,
                unique_id=None,
                discovery_keys={},
                subentries_data=None,
            )
            await hass.config_entries.async_add(entry)
        await hass.async_start()

    async def states(self):
        return {state.entity_id: state.state for state in self.hass.states.async_all()}

    async def attribute(self, entity, name):
        return self.hass.states.get(entity).attributes.get(name)

    async def registered(self):
        return list(entity_registry.async_get(self.hass).entities)

    async def triggers(self):
        entry = self.hass.config_entries.async_entries("mqtt")[0].entry_id
        devices = device_registry.async_get(self.hass)
        ids = [
            device.id for device in device_registry.async_entries_for_config_entry(devices, entry)
        ]
        kind = device_automation.DeviceAutomationType.TRIGGER
        found = await device_automation.async_get_device_automations(self.hass, kind, ids)
        return [[it for it in triggers if it["domain"] == "mqtt"] for triggers in found.values()]

    async def automate(self, automations):
        Path(self.hass.config.path("configuration.yaml")).write_text(
            json.dumps({"automation": automations})
        )
        await self.call("automation.reload", {})

    async def call(self, action, data):
        await self.hass.services.async_call(*action.split("."), data, blocking=True)

    async def complaints(self):
        return self._complaints.lines


async def main():
    home = Home(sys.argv[1])
    while line := await asyncio.to_thread(sys.stdin.readline):
        method, *arguments = json.loads(line)
        print(json.dumps(await getattr(home, method)(*arguments)), flush=True)
    await home.hass.async_stop()


asyncio.run(main())
