process.on("exit", () => console.error("\nmaxRSS", process.resourceUsage().maxRSS));
