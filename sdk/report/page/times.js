// Times are minutes since 1970, shown in UTC.

const HOUR = 60;
const DAY = 24 * HOUR;
const WEEK = 7 * DAY;

function dateFormat(parts) {
  const { format } = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...parts });
  return (minute) => format(minute * 60000);
}

const fullDate = dateFormat({ day: "numeric", month: "short", year: "numeric" });
const shortDate = dateFormat({ day: "numeric", month: "short" });
const clock = dateFormat({ hour: "2-digit", minute: "2-digit" });

function stepName(step) {
  const units = [
    [WEEK, "week"],
    [DAY, "day"],
    [HOUR, "hour"],
    [1, "minute"],
  ];
  const [size, unit] = units.find(([minutes]) => step >= minutes);
  return step === size ? unit : counted(step / size, unit);
}

const dateAndClock = (minute) => `${fullDate(minute)}, ${clock(minute)}`;
const minuteOf = (date) => Date.parse(date) / 60000;
