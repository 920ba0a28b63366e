// Prints what node-poweredup writes for each [port, speed, milliseconds or null] on the standard input.
import { readFileSync } from "node:fs";

const { TachoMotor } = await import(`${process.argv[2]}/dist/devices/tachomotor.js`);
const written = [];
for (const [port, speed, time] of JSON.parse(readFileSync(0))) {
  await new Promise((resolve) => {
    const send = (data) => (resolve(written.push(data.toString("hex"))), new Promise(() => {}));
    const motor = new TachoMotor({ send, isPortVirtual: () => false, on() {}, listenerCount: () => 0 }, port);
    motor.useAccelerationProfile = motor.useDecelerationProfile = false;
    if (speed === null) motor.brake();
    else if (time === null) motor.setPower(speed, true);
    else motor.setSpeed(speed, time, true);
  });
}
console.log(JSON.stringify(written));
