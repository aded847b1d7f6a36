<?xml version="1.0"?>
<!-- The test client's publishers ask for acknowledgements every 20 ms, where Fast DDS would every 3 s. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <publisher profile_name="prompt" is_default_profile="true">
    <times>
      <heartbeatPeriod>
        <sec>0</sec>
        <nanosec>20000000</nanosec>
      </heartbeatPeriod>
    </times>
  </publisher>
</profiles>
